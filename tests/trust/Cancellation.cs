using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Acme;

/// <summary>Cancels each endless call of Endless.hb.</summary>
internal static class Cancellation
{
    private const int DelayMilliseconds = 50;

    public static object Run()
    {
        var cases = new Dictionary<string, Func<CancellationToken, object>>
        {
            ["first row"] = token => Endless.Roots(CreateValues(..1), cancel: token),
            ["last row"] = token => Endless.Roots(CreateValues(^1..), cancel: token),
            ["every chunk"] = token => Endless.Roots(CreateValues(..), cancel: token),
            ["one row"] = token => Endless.Roots([-1], cancel: token),
            ["counted"] = token => Endless.Counted(new double[100], 1e15, cancel: token),
            ["nested"] = token => Endless.Nested(CreateValues(50_000..50_001), cancel: token),
            ["nested scalar"] = token => Endless.NestedScalar(-1, cancel: token),
            ["array state"] = token => Endless.ArrayState(new double[100], 1e15, cancel: token),
            ["series"] = token => Endless.Series(new double[3], 1e15, cancel: token),
            ["long sum"] = token => Endless.LongSum(1e15, cancel: token),
            ["quadruples"] = token => Endless.Quadruples(new double[10_000], cancel: token),
            ["large total"] = token => Endless.Histogram(new double[1_000_000], 9e6, cancel: token),
        };
        return new object[] { cases.ToDictionary(x => x.Key, x => CancelCall(x.Value)), FailBeforeEndlessRows() };
    }

    private static double[] CreateValues(Range negative)
    {
        double[] values = [.. Enumerable.Repeat(4.0, 100_000)];
        values.AsSpan(negative).Fill(-1);
        return values;
    }

    private static object[] CancelCall(Func<CancellationToken, object> call)
    {
        using var source = new CancellationTokenSource();
        var stopwatch = Stopwatch.StartNew();

        // A timer's callback would wait for the thread pool, which the call occupies.
        new Thread(() =>
        {
            Thread.Sleep(DelayMilliseconds);
            source.Cancel();
        }).Start();
        try
        {
            return [call(source.Token)];
        }
        catch (OperationCanceledException error)
        {
            double latency = stopwatch.Elapsed.TotalSeconds - DelayMilliseconds / 1e3;
            bool isUsable = Endless.Roots(CreateValues(..0)).All(root => Math.Abs(root - 2) < 1e-9);
            return [error.CancellationToken == source.Token, isUsable, latency];
        }
    }

    private static object FailBeforeEndlessRows()
    {
        double[] values = CreateValues(50_000..);
        values[49_999] = 0;
        try
        {
            return Endless.CheckedRoots(values);
        }
        catch (ArgumentException error)
        {
            return error.Message;
        }
    }
}
