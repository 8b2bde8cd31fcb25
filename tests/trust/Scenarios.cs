// Runs the scenario that its argument names, and prints the result as JSON.
using System;
using System.Text.Json;

Console.Write(JsonSerializer.Serialize(args[0] switch
{
    "allocation" => Allocation.Run(),
    "arithmetic" => Arithmetic.Run(),
    "callers" => await Callers.Run(),
    "cancellation" => Cancellation.Run(),
    _ => throw new ArgumentException($"unknown scenario {args[0]}"),
}));
