using System;
using System.Buffers.Binary;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;

namespace Hb.Prelude;

/// <summary>
/// The container of a model file: an uncompressed .npz that also holds one JSON header. Reading trusts
/// no size in the file, so it never takes much more memory than the file is long.
/// </summary>
internal sealed class ModelArchive : IDisposable
{
    private const string Format = "hb-model", Header = "model.json";
    private const int Version = 1, Piece = 1 << 20;

    private static readonly Regex Layout = new(
        @"\A\{'descr': '(<f8|<i8|\|b1)', 'fortran_order': False, "
        + @"'shape': \((?:(?<size>[0-9]{1,10}),(?: (?<size>[0-9]{1,10}))?)?\), \} *\n\z");

    private static readonly uint[] Remainders = [.. Enumerable.Range(0, 256).Select(value =>
        Enumerable.Range(0, 8).Aggregate((uint)value, (rest, _) => (rest >> 1) ^ ((rest & 1) * 0xEDB88320)))];

    private readonly ZipArchive zip;
    private readonly JsonElement header;

    public ModelArchive(Stream stream)
    {
        Length = stream.Length;
        zip = Guarded(() => new ZipArchive(stream, ZipArchiveMode.Read, leaveOpen: true));
        var members = Guarded(() => zip.Entries);
        var first = zip.GetEntry(Header) ?? throw new InvalidDataException($"it is not a model file, since it has no {Header}");
        if (members.Any(x => x.Length < 0 || x.Length != x.CompressedLength) || members.Sum(x => (double)x.Length) > Length)
        {
            throw new InvalidDataException("its members are compressed, or claim more bytes than the file has");
        }
        if (members.DistinctBy(x => x.FullName).Count() < members.Count) throw Damaged("two members have the same name");

        using var member = new Member(first);
        var text = member.Bytes(first.Length);
        member.Finish();
        header = Guarded(() => JsonElement.Parse(text));
        if (header.ValueKind != JsonValueKind.Object || Text(Entry("format")) != Format)
        {
            throw new InvalidDataException($"it is not a model file, since its format is not {Format}");
        }
        if (Entry("version") is not { ValueKind: JsonValueKind.Number } entry || !entry.TryGetInt64(out var version) || version < 1)
        {
            throw Damaged("it has no version");
        }
        if (version > Version)
        {
            throw new InvalidDataException($"it has version {version}, and this Hb.Prelude reads {Version}; upgrade Hb.Prelude");
        }
    }

    public long Length { get; }

    public static InvalidDataException Damaged(string cause) => new($"it is damaged: {cause}");

    public static string? Text(JsonElement entry) => entry.ValueKind == JsonValueKind.String ? Guarded(entry.GetString) : null;

    public JsonElement Entry(string key) => Guarded(() => header.TryGetProperty(key, out var value) ? value : default);

    /// <summary>A member as a <c>double</c>, <c>long</c> or <c>bool</c>, or as a vector or matrix of them.</summary>
    public object Read(string name, Type type)
    {
        var entry = zip.GetEntry(name) ?? throw Damaged($"it has no {name}");
        using var member = new Member(entry);
        var start = member.Bytes(10);
        var line = member.Bytes(BinaryPrimitives.ReadUInt16LittleEndian(start.AsSpan(8)));
        var layout = Layout.Match(Encoding.Latin1.GetString(line));
        if (Encoding.Latin1.GetString(start, 0, 8) != "\u0093NUMPY\u0001\0" || !layout.Success)
        {
            throw Damaged($"{name} is not a plain array of numbers");
        }

        var (element, width, scalar) = layout.Groups[1].Value switch
        {
            "<f8" => (typeof(double), 8, (Array)new double[1]),
            "<i8" => (typeof(long), 8, new long[1]),
            _ => (typeof(bool), 1, new bool[1]),
        };
        long[] shape = [.. layout.Groups["size"].Captures.Select(x => long.Parse(x.Value, CultureInfo.InvariantCulture))];
        if (element != (type.GetElementType() ?? type) || shape.Length != (type.IsArray ? type.GetArrayRank() : 0))
        {
            throw Damaged($"{name} is not a {type.Name}");
        }
        var left = entry.Length - start.Length - line.Length;
        if (shape.Aggregate((Int128)width, (total, size) => total * size) != left || shape.Any(x => x > Math.Min(Length, Array.MaxLength)))
        {
            throw Damaged($"{name} is not as long as its shape says");
        }

        var array = type.IsArray ? Array.CreateInstanceFromArrayType(type, [.. shape.Select(x => (int)x)]) : scalar;
        for (long at = 0; at < left; at += Piece)
        {
            ref var first = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)at);
            member.Fill(MemoryMarshal.CreateSpan(ref first, (int)Math.Min(Piece, left - at)));
        }
        member.Finish();
        return type.IsArray ? array : array.GetValue(0)!;
    }

    public void Dispose() => zip.Dispose();

    /// <summary>Gives one kind of error for all that the zip and JSON readers throw at bytes that make no sense.</summary>
    private static T Guarded<T>(Func<T> read)
    {
        try
        {
            return read();
        }
        catch (Exception error) when (error is InvalidDataException or IOException or JsonException
            or ArgumentException or InvalidOperationException or NotSupportedException)
        {
            throw new InvalidDataException($"it is damaged, or is not a model file ({error.Message})", error);
        }
    }

    /// <summary>Reads one member and checks its CRC-32, which <see cref="ZipArchive"/> does not.</summary>
    private sealed class Member(ZipArchiveEntry entry) : IDisposable
    {
        private readonly Stream stream = Guarded(entry.Open);
        private uint sum = uint.MaxValue;

        public byte[] Bytes(long count)
        {
            if (count > Math.Min(entry.Length, Array.MaxLength)) throw Damaged($"{entry.FullName} is cut short");
            var bytes = new byte[count];
            Fill(bytes);
            return bytes;
        }

        public void Fill(Span<byte> bytes)
        {
            if (stream.ReadAtLeast(bytes, bytes.Length, throwOnEndOfStream: false) < bytes.Length)
            {
                throw Damaged($"{entry.FullName} is cut short");
            }
            foreach (var value in bytes) sum = Remainders[(byte)(sum ^ value)] ^ (sum >> 8);
        }

        public void Finish()
        {
            if (~sum != entry.Crc32) throw Damaged($"{entry.FullName} has a bad CRC-32");
        }

        public void Dispose() => stream.Dispose();
    }
}
