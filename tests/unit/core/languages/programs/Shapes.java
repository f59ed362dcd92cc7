package shop;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

public class Shapes {
    private static final int LIMIT = 10;
    private final int size;

    enum Colour { RED, GREEN, }

    interface Named {
        String name();

        default String loud() { // UNRUN
            return name() + "!"; // UNRUN
        }
    }

    class Inner { // UNRUN
        static final int ONE = 1; // UNRUN
    }

    Shapes() {
        this(2);
    }

    Shapes(int size) {
        super();
        this.size = size;
    }

    static String grade(Object score) {
        int value;
        if (score == null) return "none"; // UNRUN
        if (!(score instanceof Integer) || (value = (Integer) score) < 0) return "odd";
        else if (value < LIMIT) return "low";
        else { // UNRUN
            throw new IllegalStateException(); // UNRUN
        }
    }

    static int pick(int key) {
        outer:
        for (int round = 0; round < 2; round++) while (true) continue outer;
        switch (key) {
            case 1:
            case 2:
                return 1;
            default: // UNRUN
                return 2; // UNRUN
        }
    }

    public static void main(String[] arguments) {
        StringBuilder out = new StringBuilder();
        List<? extends Number> numbers = Arrays.asList(1, 2);
        numbers.forEach(number -> out.append(number).append(' '));
        Function<Integer, Function<Integer, Integer>> add = a -> b -> a + b;
        Runnable never = () -> out.setLength(0); // UNRUN
        try {
            out.append(add.apply(1).apply(2));
        } catch (RuntimeException error) { // UNRUN
        }
        System.out.println(out + grade(1) + grade("") + pick(2) + new Shapes().size + Colour.RED + Modern.run());
    }
}
