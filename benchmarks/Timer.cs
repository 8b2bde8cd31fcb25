namespace Hb.Benchmarks;

using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

/// <summary>
/// Times one doorway for contestants.py. Its arguments are the class, the method, and the shape of
/// each argument, whose doubles are in a file named by its position. It answers each line of input
/// with one line of output.
/// </summary>
internal static class Timer
{
    private static void Main(string[] words)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        MethodInfo method = Type.GetType(words[0], throwOnError: true)!.GetMethods().First(
            each => each.Name == words[1] && each.GetParameters().Take(words.Length - 2).All(IsDense));
        object[] arguments = [.. method.GetParameters().Select(
            (_, i) => i + 2 < words.Length ? Read($"{i}.bin", words[i + 2]) : Type.Missing)];
        long before = Environment.WorkingSet;
        Array? result = null;
        while (Console.ReadLine() is string request)
        {
            if (request == "run")
            {
                result = null;
                long start = Stopwatch.GetTimestamp();
                result = (Array)method.Invoke(null, arguments)!;
                Console.WriteLine(Stopwatch.GetElapsedTime(start).TotalSeconds);
            }
            else if (request == "peak")
            {
                Console.WriteLine(Process.GetCurrentProcess().PeakWorkingSet64 - before);
            }
            else
            {
                File.WriteAllBytes("result.bin", Bytes(result!));
                Console.WriteLine(string.Join(' ', Enumerable.Range(0, result!.Rank).Select(result.GetLength)));
            }
        }
    }

    /// <summary>A doorway may have overloads for sparse matrices.</summary>
    private static bool IsDense(ParameterInfo parameter) =>
        parameter.ParameterType is { IsArray: true } or { IsValueType: true };

    private static object Read(string file, string shape)
    {
        int[] sizes = [.. shape.Split(' ', StringSplitOptions.RemoveEmptyEntries).Select(int.Parse)];
        Array array = Array.CreateInstance(typeof(double), sizes.Length == 0 ? [1] : sizes);
        using FileStream stream = File.OpenRead(file);
        stream.ReadExactly(Bytes(array));
        return sizes.Length == 0 ? array.GetValue(0)! : array;
    }

    private static Span<byte> Bytes(Array array) =>
        MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), Buffer.ByteLength(array));
}
