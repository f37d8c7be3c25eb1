using System.Reflection;

// Lists by reflection what each field really refers to, for all that some objects reach.
static class References
{
    const BindingFlags Declared =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly | BindingFlags.Instance;

    // One line for each object: its type, and then each reference's field and type. Tabs separate them.
    public static void Write(string file, params object[] roots)
    {
        var seen = new HashSet<object>(roots, ReferenceEqualityComparer.Instance);
        var pending = new Stack<object>(roots);
        using var output = new StreamWriter(file);
        while (pending.TryPop(out var holder))
        {
            output.Write(NameOf(holder.GetType()));
            foreach (var (field, target) in TargetsOf(holder))
            {
                output.Write($"\t{field}\t{NameOf(target.GetType())}");
                if (seen.Add(target))
                {
                    pending.Push(target);
                }
            }
            output.WriteLine();
        }
    }

    static IEnumerable<(string, object)> TargetsOf(object holder)
    {
        if (holder is not Array array)
        {
            return FieldsOf(holder, "");
        }
        var element = holder.GetType().GetElementType();
        return IsPlain(element) ? [] : array.Cast<object>().SelectMany(item => Inside(item, element, ""));
    }

    static IEnumerable<(string, object)> FieldsOf(object holder, string prefix)
    {
        for (var type = holder.GetType(); type != null; type = type.BaseType)
        {
            foreach (var field in type.GetFields(Declared).Where(field => !IsPlain(field.FieldType)))
            {
                foreach (var found in Inside(field.GetValue(holder), field.FieldType, prefix + field.Name))
                {
                    yield return found;
                }
            }
        }
    }

    static IEnumerable<(string, object)> Inside(object value, Type declared, string name)
    {
        if (value == null || !declared.IsValueType)
        {
            return value == null ? [] : [(name, value)];
        }
        // Reflection unwraps a Nullable.
        var inner = Nullable.GetUnderlyingType(declared) == null ? name : $"{name}/value".TrimStart('/');
        return FieldsOf(value, inner == "" ? "" : inner + "/");
    }

    static bool IsPlain(Type type) => type.IsPrimitive || type.IsEnum || type.IsPointer || type.IsFunctionPointer;

    static string NameOf(Type type) =>
        type.IsArray ? $"{NameOf(type.GetElementType())}[{new string(',', type.GetArrayRank() - 1)}]"
        : type.IsConstructedGenericType
            ? $"{type.GetGenericTypeDefinition().FullName}[{string.Join(",", type.GenericTypeArguments.Select(NameOf))}]"
            : type.FullName;
}
