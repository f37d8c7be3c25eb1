using System.Collections;
using System.Diagnostics;
using System.Runtime.InteropServices;

static class OwnProcess
{
    static readonly (PosixSignal Name, int Number)[] Signals =
        { (PosixSignal.SIGHUP, 1), (PosixSignal.SIGINT, 2), (PosixSignal.SIGQUIT, 3) };
    static readonly SemaphoreSlim Received = new(0);
    static PosixSignalRegistration[] registrations;

    [DllImport("libc")] static extern int kill(int pid, int signal);

    public static string ReadProperties()
    {
        using var self = Process.GetCurrentProcess();
        bool plausible = self.StartTime < DateTime.Now.AddMinutes(1) && self.WorkingSet64 > 0 && self.PrivateMemorySize64 > 0
            && self.TotalProcessorTime > TimeSpan.Zero && self.Threads.Count > 1 && self.HandleCount > 2 && self.Modules.Count > 0;
        bool listed = Process.GetProcesses().Any(process => process.Id == self.Id);
        return $"{self.ProcessName}, plausible {plausible}, listed {listed}";
    }

    // .NET takes a shared lock on each file that it reads, and an exclusive one for FileShare.None.
    public static string ReadProcFiles()
    {
        string[] names = { "stat", "statm", "status", "maps", "cmdline", "environ", "cgroup", "limits", "mountinfo" };
        return $"read {names.Count(name => File.ReadAllText($"/proc/self/{name}").Length > 0)}";
    }

    public static string Inherited()
    {
        string[] keys = { "Umask", "SigIgn", "TracerPid", "NoNewPrivs", "Seccomp:", "Cpus_allowed_list", "Uid", "Gid" };
        var status = File.ReadLines("/proc/self/status").Where(line => keys.Any(line.StartsWith));
        var limits = File.ReadLines("/proc/self/limits").Select(line => line[26..46].Trim());
        return string.Join(" ", status.Concat(limits).Append(Path.GetFileName(Environment.CurrentDirectory)));
    }

    // Launching needs the runtime's own variables, and a shell sets a few. Values may be secrets, so only a sum of them is shown.
    public static string Variables()
    {
        var variables = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>()
            .Where(entry => entry.Key is string name and not ("PWD" or "OLDPWD" or "SHLVL" or "_")
                && !name.StartsWith("DOTNET_") && !name.StartsWith("COMPlus_"))
            .Select(entry => $"{entry.Key}={entry.Value}").ToList();
        return $"{variables.Count} variables, sum {variables.Sum(text => text.Sum(letter => letter))}";
    }

    public static string SignalItself()
    {
        registrations ??= Array.ConvertAll(Signals, signal => PosixSignalRegistration.Create(signal.Name, context =>
        {
            context.Cancel = true;
            Received.Release();
        }));
        int handled = Signals.Count(signal => kill(Environment.ProcessId, signal.Number) == 0 && Received.Wait(Program.Patience));
        return $"handled {handled}, and {Received.CurrentCount} more";
    }
}
