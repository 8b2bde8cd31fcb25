using System;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Threading;

namespace Hb.Prelude;

internal delegate double[,] Step(double[,] rows, CancellationToken cancel);

/// <summary>The Prelude functions that a model file may name, as in hb_reduce/steps.py.</summary>
internal static class ModelSteps
{
    private delegate double[,] Placing<in T>(T record, double[,] rows, IProgress<double>? progress, CancellationToken cancel);

    public static Step Read(string function, ModelArchive archive, int index)
    {
        return function switch
        {
            "placeStandardised" => Bind<Units.Standardiser>(Units.PlaceStandardised),
            "cosineTo" => Bind<Metrics.Reference>(Metrics.CosineTo),
            "place" => Bind<Reduction.Reducer>(Reduction.Place),
            "placeProjection" => Bind<Projection.ProjectionModel>(Projection.PlaceProjection),
            "placeScaling" => Bind<Scaling.ScalingModel>(Scaling.PlaceScaling),
            "placeGram" => Bind<Scaling.ScalingModel>(Scaling.PlaceGram),
            "placeKernelPca" => Bind<KernelPca.KernelModel>(KernelPca.PlaceKernelPca),
            "placeIsomap" => Bind<Isomap.IsomapModel>(Isomap.PlaceIsomap),
            "placeIsomapTable" => Bind<Isomap.IsomapModel>(Isomap.PlaceIsomapTable),
            "placeLle" => Bind<LocallyLinear.LleModel>(LocallyLinear.PlaceLle),
            "placeNmf" or "placeNmfExact" => Bind<Nonnegative.NmfModel>((model, rows, progress, cancel) =>
                Nonnegative.PlaceNmf(model, rows, function == "placeNmfExact", progress, cancel)),
            "placeFactorAnalysis" => Bind<FactorAnalysis.FactorModel>(FactorAnalysis.PlaceFactorAnalysis),
            "placeFastIca" => Bind<Independent.IcaModel>(Independent.PlaceFastIca),
            "placeTsne" => Bind<Tsne.TsneMap>(Tsne.PlaceTsne),
            "placeTsneCosine" => Bind<Tsne.TsneMap>(Metrics.PlaceTsneCosine),
            "placeTsneTable" => Bind<Tsne.TsneMap>(Metrics.PlaceTsneTable),
            "placeUmap" => Bind<Umap.UmapMap>(Umap.PlaceUmap),
            "placeUmapCosine" => Bind<Umap.UmapMap>(Metrics.PlaceUmapCosine),
            "placeUmapTable" => Bind<Umap.UmapMap>(Metrics.PlaceUmapTable),
            _ => throw new InvalidDataException($"this Hb.Prelude does not know its step '{function}'; upgrade Hb.Prelude"),
        };

        // A record's constructor lists its fields, and the file has an array for each.
        Step Bind<[DynamicallyAccessedMembers(DynamicallyAccessedMemberTypes.PublicConstructors)] T>(Placing<T> place)
        {
            var constructor = typeof(T).GetConstructors().Single();
            var fields = constructor.GetParameters().Select(field =>
                archive.Read($"steps/{index}/{JsonNamingPolicy.SnakeCaseLower.ConvertName(field.Name!)}.npy", field.ParameterType));
            var record = (T)constructor.Invoke([.. fields]);
            bool takesDistances = function is "placeScaling" or "placeIsomapTable" or "placeTsneTable" or "placeUmapTable";
            return (rows, cancel) => place(record, takesDistances ? ClampRounding(rows) : rows, null, cancel);
        }
    }

    /// <summary>The table with 0 for its barely negative entries, as in hb_reduce/rounding.py.</summary>
    private static double[,] ClampRounding(double[,] distances)
    {
        const double Rounding = 1e-6; // of the largest distance
        double least = 0, largest = 0;
        foreach (double distance in distances)
        {
            (least, largest) = (Math.Min(least, distance), Math.Max(largest, distance));
        }

        if (!(least < 0 && -least <= Rounding * largest && double.IsFinite(largest)))
        {
            return distances;
        }

        double[,] clamped = new double[distances.GetLength(0), distances.GetLength(1)];
        for (int i = 0; i < clamped.GetLength(0); i++)
        {
            for (int j = 0; j < clamped.GetLength(1); j++)
            {
                clamped[i, j] = Math.Max(distances[i, j], 0);
            }
        }

        return clamped;
    }
}
