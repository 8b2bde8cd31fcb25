// The five worked examples of Shapes.hb, and the packed Prelude beside them. It prints JSON.
using System.Text.Json;
using Examples;

var results = new Dictionary<string, object>();

static double[][] Rows(double[,] a) =>
    [.. Enumerable.Range(0, a.GetLength(0)).Select(
        i => Enumerable.Range(0, a.GetLength(1)).Select(j => a[i, j]).ToArray())];

var d = new double[,] { { 0, 1, 3 }, { 1, 0, 2 }, { 3, 2, 0 } };
var coords = Shapes.ScaledCoords(d);
var strength = Shapes.ScaledStrength(d);
results["coords"] = Rows(coords);
results["strength"] = strength;

var u = new double[,] { { 0, 0 }, { 0, 1 }, { 0, 2 }, { 1, 2 }, { 2, 2 }, { 2, 1 }, { 2, 0 } };
var straight = Shapes.StraightLine(u);
var along = Shapes.AlongManifold(u, 1.0);
var unrolled = Shapes.ScaledCoords(along);
results["straight"] = Rows(straight)[0];
results["along"] = Rows(along)[0];
results["unrolled"] = Rows(unrolled).Select(row => row[0]);

var a = new double[,] { { 2, 0 }, { 0, 1 }, { 0, 0 } };
var weights = Shapes.TopicStrength(a);
var axes = Shapes.TopicAxes(a);
var docs = Shapes.PlacedDocuments(a);
results["weights"] = weights;
results["axes"] = Rows(axes);
results["docs"] = Rows(docs);

var v = new double[,] { { 1, 2 }, { 2, 4 }, { 3, 6 } };
var w0 = new double[,] { { 1 }, { 1 }, { 1 } };
var h0 = new double[,] { { 1, 1 } };
var w = Shapes.PartsOf(200.0, v, w0, h0);
var h = Shapes.MixOf(200.0, v, w0, h0);
var fit = Shapes.Rebuilt(200.0, v, w0, h0);
results["w"] = Rows(w);
results["h"] = Rows(h);
results["fit"] = Rows(fit);

var x = new double[,] { { 1, 2, 3, 4 }, { 0, 0, 1, 1 } };
var r = new double[,] { { 1, 0 }, { 1, 0 }, { 0, 1 }, { 0, -1 } };
var low = Shapes.Squeezed(x, r);
results["low"] = Rows(low);

results["packed"] = Rows(Hb.Prelude.Manifold.MdsCoords(d));
results["own"] = Acme.Own.Twice(21);
try
{
    Hb.Prelude.Manifold.Isomap(u, 2.5);
}
catch (ArgumentException refusal)
{
    results["refusal"] = refusal.Message;
}

Console.WriteLine(JsonSerializer.Serialize(results));
