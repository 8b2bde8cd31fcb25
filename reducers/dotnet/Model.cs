using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Threading;

namespace Hb.Prelude;

/// <summary>
/// A model that an estimator of <c>hb_reduce</c> saved in Python. It never changes, so many threads
/// may use it at once.
/// </summary>
public sealed class Model
{
    private const int MostSteps = 16;
    private readonly Step[] steps;

    private Model(ModelArchive archive)
    {
        Kind = Text(archive.Entry("kind"), "kind");
        Inputs = Count(archive, "inputs");
        Outputs = Count(archive, "outputs");
        if (archive.Entry("feature_names").ValueKind != JsonValueKind.Null)
        {
            FeatureNames = Array.AsReadOnly(Texts(archive, "feature_names", Inputs, Inputs));
        }
        steps = [.. Texts(archive, "steps", 1, MostSteps).Select((name, i) => ModelSteps.Read(name, archive, i))];
        try
        {
            // Even for no rows, the Prelude checks every size and number of the records.
            if (Transform(new double[0, Inputs]).GetLength(1) != Outputs) throw Invalid("outputs");
        }
        catch (ArgumentException error)
        {
            throw ModelArchive.Damaged(error.Message);
        }
    }

    /// <summary>The estimator that was fitted, such as <c>PCA</c>.</summary>
    public string Kind { get; }

    /// <summary>The columns that <see cref="Transform"/> takes.</summary>
    public int Inputs { get; }

    /// <summary>The columns that <see cref="Transform"/> gives.</summary>
    public int Outputs { get; }

    /// <summary>The names of the input columns in order, if the fitted table had names.</summary>
    public IReadOnlyList<string>? FeatureNames { get; }

    /// <summary>Reads a model file. Nothing in it is run as code.</summary>
    /// <exception cref="InvalidDataException">It is damaged, is not a model, or is of a newer version.</exception>
    public static Model Load(string path)
    {
        using var file = File.OpenRead(path);
        return Load(file, path);
    }

    /// <summary>Reads a model file from a stream that can seek, and leaves that open.</summary>
    /// <exception cref="InvalidDataException">It is damaged, is not a model, or is of a newer version.</exception>
    public static Model Load(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        if (!stream.CanSeek) throw new ArgumentException("the stream must be able to seek", nameof(stream));
        return Load(stream, "the model");
    }

    /// <summary>The coordinates of each row, as <c>transform</c> gives them in Python.</summary>
    /// <param name="rows">One point in each row; for a precomputed model, its distances or kernel values to the fitted points.</param>
    /// <param name="cancel">Stops the call between blocks of rows.</param>
    /// <exception cref="ArgumentException">The columns are too many or too few, or a number is not finite.</exception>
    public double[,] Transform(double[,] rows, CancellationToken cancel = default)
    {
        ArgumentNullException.ThrowIfNull(rows);
        if (rows.GetLength(1) != Inputs)
        {
            throw new ArgumentException($"this {Kind} takes {Inputs} columns, not {rows.GetLength(1)}");
        }
        return steps.Aggregate(rows, (placed, step) => step(placed, cancel));
    }

    private static Model Load(Stream stream, string name)
    {
        try
        {
            using var archive = new ModelArchive(stream);
            return new Model(archive);
        }
        catch (InvalidDataException error)
        {
            throw new InvalidDataException($"cannot load {name}: {error.Message}", error);
        }
    }

    private static int Count(ModelArchive archive, string key) =>
        archive.Entry(key) is { ValueKind: JsonValueKind.Number } entry
        && entry.TryGetInt32(out var count) && count >= 0 && count <= archive.Length
            ? count
            : throw Invalid(key);

    private static string[] Texts(ModelArchive archive, string key, int least, int most) =>
        archive.Entry(key) is { ValueKind: JsonValueKind.Array } list
        && list.GetArrayLength() >= least && list.GetArrayLength() <= most
            ? [.. list.EnumerateArray().Select(item => Text(item, key))]
            : throw Invalid(key);

    private static string Text(JsonElement entry, string key) => ModelArchive.Text(entry) ?? throw Invalid(key);

    private static InvalidDataException Invalid(string key) => ModelArchive.Damaged($"its header has no valid {key}");
}
