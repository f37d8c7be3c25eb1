// Answers each line with the runtime's major version and the line.
using System;

Console.WriteLine("ready");
while (Console.ReadLine() is string line)
    Console.WriteLine($"{Environment.Version.Major} {line}"); // #answer
