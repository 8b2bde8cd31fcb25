using System;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Acme;

/// <summary>Calls Model from eight threads at once, alone, and in a German culture.</summary>
internal static class Callers
{
    public static async Task<object> Run()
    {
        var x = new double[400, 40];
        for (int i = 0; i < x.Length; i++)
        {
            x[i / 40, i % 40] = Math.Sin((double)i * i);
        }

        // JSON keeps every bit of a double.
        double[] Results() => [Model.Energy(x), .. Model.Spectrum(x), .. Model.Pull(x)];

        static object Outcome(Func<object> call)
        {
            try
            {
                return call();
            }
            catch (ArgumentException refusal)
            {
                return refusal.Message;
            }
        }

        object[] Outcomes() =>
        [
            Outcome(Results),
            Outcome(() => Model.Share(0.25, 1)),
            Outcome(() => Model.Share(-1234.5, 1)),
            Outcome(() => Model.Share(1.5e-300, 2.5)),
            Outcome(() => Model.Share(double.NegativeInfinity, 1)),
            Outcome(() => Model.Square(new double[300_000])),
        ];

        using var start = new Barrier(8);
        object Together()
        {
            start.SignalAndWait();
            return Outcome(Results);
        }

        var callers = Enumerable.Range(0, 8).Select(_ => Task.Factory.StartNew(Together, TaskCreationOptions.LongRunning));
        object[] together = await Task.WhenAll(callers);

        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        object[] plain = Outcomes();
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = new CultureInfo("de-DE");
        return new { together, plain, german = Outcomes(), half = $"{0.5}" };
    }
}
