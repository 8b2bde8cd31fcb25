using System;
using System.Linq;
using System.Runtime.Intrinsics.X86;
using Acme;

/// <summary>Evaluates Elementary.hb with whatever instructions the process may use.</summary>
internal static class Arithmetic
{
    public static object Run()
    {
        double[] x = [.. Enumerable.Range(1, 6000).Select(i => Math.ScaleB(700 * Math.Sin(i), -(i % 12)))];
        var matrix = new double[200, 30];
        Buffer.BlockCopy(x, 0, matrix, 0, Buffer.ByteLength(x));
        var (exp, log, log2, tanh, power) = Elementary.Functions(x);
        return new object[] { Fma.IsSupported, x, exp, log, log2, tanh, power, Elementary.Gram(matrix).Cast<double>() };
    }
}
