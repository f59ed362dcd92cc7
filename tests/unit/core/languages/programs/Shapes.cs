#define LOUD
using System;
using System.Linq.Expressions;
using System.Threading.Tasks;

namespace Shop;

public interface INamed { string Name { get; } }
public record Point(int X);
public enum Colour { Red }

public partial class Shapes : INamed
{
    private const int Limit = 10;
    private int _size = 1;
    private static readonly string Lazy = "lazy"; // UNRUN
    public string Name => "shapes";
    public int Auto { get; set; } = 3;
    public int Size
    {
        get => _size;
        set => _size = value; // UNRUN
    }
    public int this[int index] => index;
    public Shapes() : this(2) { }
    private Shapes(int size) => _size = size;
    public ref int Slot() => ref _size;
    public string Fail() => throw new InvalidOperationException(Lazy); // UNRUN
    public async Task Wait() => await Task.Yield();
    public async Task<int> Count() => await Task.FromResult(1);
    public static implicit operator int(Shapes shapes) => shapes._size;
    partial void Hook();

    public static string Grade(object? score)
    {
        if (score is null) return "none"; // UNRUN
        if (score is not int value) return "odd";
        else if (value < Limit) return Low();
        else // UNRUN
        {
            return "high"; // UNRUN
        }
        static string Low() => "low";
    }

    public int Pick(int key)
    {
        Hook();
        Expression<Func<int, int>> tree = x => x + 1; // UNRUN
        Console.WriteLine(tree);
        lock (this) key++;
        goto done;
    done:
        switch (key)
        {
            case 1:
            case 2 when key > 0:
                break;
            case 3: // UNRUN
#if QUIET
                return 3; // UNRUN
#endif
            default: // UNRUN
                return -1; // UNRUN
        }
#if LOUD
        Console.WriteLine("loud");
#endif
        return key switch
        {
            < 0 => 0, // UNRUN
            int n when n == 1 || n == 2 => n,
            _ => 9, // UNRUN
        };
    }

    public int Split() => // UNRUN
#if LOUD
        1; // UNRUN
#else // UNRUN
        2; // UNRUN
#endif
}
