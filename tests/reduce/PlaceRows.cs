// Reads a list of jobs, each a model file and rows, and prints what became of each.
using System.Text.Json;
using System.Text.Json.Serialization;
using Hb.Prelude;

var options = new JsonSerializerOptions(JsonSerializerDefaults.Web) { NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals };
var jobs = JsonSerializer.Deserialize<Job[]>(File.ReadAllText(args[0]), options)!;
Console.Write(JsonSerializer.Serialize(jobs.Select(Run), options));

static object Run(Job job)
{
    Model model;
    try
    {
        model = job.AsStream ? Model.Load(new MemoryStream(File.ReadAllBytes(job.File))) : Model.Load(job.File);
    }
    catch (InvalidDataException error)
    {
        return new { Unread = error.Message };
    }
    var rows = new double[job.Rows.Length, job.Rows[0].Length];
    Buffer.BlockCopy(job.Rows.SelectMany(row => row).ToArray(), 0, rows, 0, 8 * rows.Length);
    try
    {
        var placed = model.Transform(rows).Cast<double>().Chunk(model.Outputs);
        return new { model.Kind, model.Inputs, model.FeatureNames, Placed = placed };
    }
    catch (ArgumentException error)
    {
        return new { Refused = error.Message };
    }
}

record Job(string File, double[][] Rows, bool AsStream);
