using System;
using System.Collections.Generic;
using System.Linq;
using Acme;

/// <summary>Calls Large.hb, and gives each error message with the bytes allocated before it.</summary>
internal static class Allocation
{
    public static object Run()
    {
        double[] x = new double[3200];
        var cases = new Dictionary<string, Action>
        {
            ["threeResults"] = () => Large.ThreeResults(x),
            ["threeVectors"] = () => Large.ThreeVectors(x.Length),
            ["twoFactors"] = () => Large.TwoFactors(x),
            ["chosen"] = () => Large.Chosen(x, true),
            ["loopState"] = () => Large.LoopState(x),
            ["notChosen"] = () => Large.Chosen(x, false),
            ["fusedAway"] = () => Large.FusedAway(x),
            ["twoResults"] = () => Large.TwoResults(x),
            ["twoResults again"] = () => Large.TwoResults(x),
        };
        return cases.ToDictionary(pair => pair.Key, pair => TryCall(pair.Value));
    }

    private static object?[] TryCall(Action call)
    {
        long before = GC.GetTotalAllocatedBytes();
        try
        {
            call();
            return [null, 0];
        }
        catch (ArgumentException error)
        {
            return [error.Message, GC.GetTotalAllocatedBytes() - before];
        }
    }
}
