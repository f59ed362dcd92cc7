using System;
using Shop;

var shapes = new Shapes();
await shapes.Wait();
foreach (var score in new object[] { 1, "" }) Console.WriteLine(Shapes.Grade(score));
if (args.Length > 0)
    return 1; // UNRUN
Console.WriteLine($"{shapes.Name} {shapes.Size} {shapes[4]} {shapes.Slot()} {await shapes.Count()} {(int)shapes}");
Console.WriteLine(shapes.Pick(1));
return 0;
