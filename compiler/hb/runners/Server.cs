namespace Hb.Runners;

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;

/// <summary>Calls the doorways of its own assembly for csharp.py, over standard input and output.</summary>
internal static class Server
{
    private static readonly Dictionary<string, Type> Elements = new()
    {
        ["float64"] = typeof(double),
        ["int64"] = typeof(long),
        ["int32"] = typeof(int),
        ["bool"] = typeof(bool),
    };

    private static readonly BufferedStream Requests = new(Console.OpenStandardInput());
    private static readonly BufferedStream Replies = new(Console.OpenStandardOutput());

    private static void Main()
    {
        while (ReadLine() is JsonNode call)
        {
            Type owner = typeof(Server).Assembly.GetType((string)call["owner"]!, throwOnError: true)!;
            MethodInfo method = owner.GetMethods()
                .Where(each => each.Name == (string)call["method"]! && SparsePosition(each) == (int)call["sparse"]!)
                .MaxBy(each => each.IsDefined(typeof(OverloadResolutionPriorityAttribute)) == (bool)call["long"]!)!;
            object[] arguments = ReadItems(ReadLine()!, method);
            try
            {
                Write(Invoked(method, arguments));
            }
            catch (Exception failure)
            {
                // The subclasses of ArgumentException come from .NET itself, and are faults.
                bool isRefusal = failure.GetType() == typeof(ArgumentException);
                WriteLine(isRefusal ? new() { ["refusal"] = failure.Message } : new() { ["fault"] = failure.ToString() });
            }

            Replies.Flush();
        }
    }

    /// <summary>Which parameter of this overload is a sparse matrix, or -1.</summary>
    private static int SparsePosition(MethodInfo method) =>
        Array.FindIndex(method.GetParameters(), each => each.ParameterType.IsAssignableTo(typeof(ITuple)));

    /// <summary>The result of a doorway, which must neither change an argument nor return one.</summary>
    private static object Invoked(MethodInfo method, object[] arguments)
    {
        Array[] passed = [.. arguments.SelectMany(Arrays)];
        byte[][] before = [.. passed.Select(array => Bytes(array).ToArray())];
        object result = method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null)!;
        if (passed.Where((array, i) => !Bytes(array).SequenceEqual(before[i])).Any())
        {
            throw new InvalidOperationException("the doorway changed an argument");
        }

        return Arrays(result).Intersect(passed).Any()
            ? throw new InvalidOperationException("the doorway returned an argument")
            : result;
    }

    private static IEnumerable<Array> Arrays(object value) =>
        value is Array array ? [array] : Parts(value)?.SelectMany(Arrays) ?? [];

    /// <summary>The items of a tuple or the fields of a record.</summary>
    private static object[]? Parts(object value)
    {
        Type type = value.GetType();
        if (value is ITuple tuple)
        {
            return [.. Enumerable.Range(0, tuple.Length).Select(i => tuple[i]!)];
        }

        return type.Assembly == typeof(Server).Assembly
            ? [.. type.GetConstructors()[0].GetParameters().Select(field => type.GetProperty(field.Name!)!.GetValue(value)!)]
            : null;
    }

    private static object[] ReadItems(JsonNode header, MethodBase taker)
    {
        int count = (int)header["items"]!;
        return [.. taker.GetParameters().Select((each, i) => i < count ? Read(each.ParameterType) : Type.Missing)];
    }

    private static object Read(Type wanted)
    {
        JsonNode header = ReadLine()!;
        if (header["items"] is not null)
        {
            ConstructorInfo record = wanted.GetConstructors()[0];
            return record.Invoke(ReadItems(header, record));
        }

        if (header["shape"] is not JsonArray sizes)
        {
            return Type.Missing;
        }

        int[] shape = [.. sizes.Select(size => (int)size!)];
        Array array = Array.CreateInstance(Elements[(string)header["type"]!], shape.Length == 0 ? [1] : shape);
        Requests.ReadExactly(Bytes(array));
        return shape.Length == 0 ? array.GetValue(0)! : array;
    }

    private static void Write(object value)
    {
        if (Parts(value) is object[] parts)
        {
            WriteLine(new() { ["items"] = parts.Length });
            Array.ForEach(parts, Write);
            return;
        }

        JsonArray shape = [];
        if (value is Array array)
        {
            shape = [.. Enumerable.Range(0, array.Rank).Select(axis => (JsonNode)array.GetLength(axis))];
        }
        else
        {
            array = Array.CreateInstance(value.GetType(), 1);
            array.SetValue(value, 0);
        }

        string type = Elements.First(pair => pair.Value == array.GetType().GetElementType()).Key;
        WriteLine(new() { ["type"] = type, ["shape"] = shape });
        Replies.Write(Bytes(array));
    }

    private static Span<byte> Bytes(Array array) =>
        MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), Buffer.ByteLength(array));

    private static JsonNode? ReadLine()
    {
        List<byte> line = [];
        for (int next; (next = Requests.ReadByte()) is not ('\n' or -1);)
        {
            line.Add((byte)next);
        }

        return line.Count == 0 ? null : JsonNode.Parse(line.ToArray());
    }

    private static void WriteLine(JsonObject header) => Replies.Write(Encoding.UTF8.GetBytes(header.ToJsonString() + "\n"));
}
