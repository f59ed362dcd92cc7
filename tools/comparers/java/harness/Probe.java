package sonarremedy;

/**
 * Instrumented code calls this at each site. It notes what was reached, and can turn one site into
 * a mutant.
 */
public final class Probe {
    static final int REACHED = 1,
            FALSE = 2,
            TRUE = 4,
            BOUNDARY = 8,
            TWO_WAY = 16,
            NULL = 32,
            EMPTY = 64;

    static final class OutOfFuel extends Error {}

    static byte[] seen = new byte[0];
    static int mutant = -1;

    /** What a mutated condition always gives. */
    static boolean forced;

    static long fuel = Long.MAX_VALUE;

    private static boolean note(int site, int what) {
        if (--fuel < 0) throw new OutOfFuel();
        if (site < seen.length) seen[site] |= REACHED | what;
        return site == mutant;
    }

    /** False if the statement is to be left out. */
    public static boolean at(int site) {
        return !note(site, 0);
    }

    public static boolean test(int site, boolean value) {
        return note(site, TWO_WAY | (value ? TRUE : FALSE)) ? forced : value;
    }

    /** Operands that are not in order compare as neither less, equal nor greater. */
    private static boolean order(
            int site, String operator, boolean less, boolean equal, boolean greater) {
        if (equal) note(site, BOUNDARY);
        return test(
                site, equal ? operator.length() == 2 : operator.charAt(0) == '<' ? less : greater);
    }

    public static boolean order(int site, long a, String operator, long b) {
        return order(site, operator, a < b, a == b, a > b);
    }

    public static boolean order(int site, float a, String operator, float b) {
        return order(site, operator, a < b, a == b, a > b);
    }

    public static boolean order(int site, double a, String operator, double b) {
        return order(site, operator, a < b, a == b, a > b);
    }

    public static boolean value(int site, boolean value) {
        return note(site, TWO_WAY | (value ? TRUE : FALSE)) != value;
    }

    public static byte value(int site, byte value) {
        return note(site, 0) ? ++value : value;
    }

    public static short value(int site, short value) {
        return note(site, 0) ? ++value : value;
    }

    public static char value(int site, char value) {
        return note(site, 0) ? ++value : value;
    }

    public static int value(int site, int value) {
        return note(site, 0) ? ++value : value;
    }

    public static long value(int site, long value) {
        return note(site, 0) ? ++value : value;
    }

    public static float value(int site, float value) {
        return note(site, 0) ? ++value : value;
    }

    public static double value(int site, double value) {
        return note(site, 0) ? ++value : value;
    }

    @SuppressWarnings("unchecked")
    public static <T> T value(int site, T value) {
        return !note(
                        site,
                        value == null
                                ? NULL
                                : value instanceof String && value.equals("") ? EMPTY : 0)
                ? value
                : value instanceof String ? (T) (value.equals("~") ? "" : "~") : null;
    }
}
