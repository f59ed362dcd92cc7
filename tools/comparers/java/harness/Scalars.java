package sonarremedy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;

/**
 * Strings, numbers and the like: boundaries, the code's own constants, and what the input already
 * holds.
 */
final class Scalars {
    private static final List<String> TEXTS =
            Arrays.asList(
                    "a",
                    "",
                    "b",
                    "ab",
                    "A",
                    " ",
                    "abc",
                    "1",
                    "0",
                    "-1",
                    "1.5",
                    " a ",
                    "a b",
                    "Ab",
                    "a,b",
                    "a.b",
                    "true",
                    "\n",
                    "a\nb",
                    "\t",
                    "\r\n",
                    "\u00e9",
                    "aa",
                    "null",
                    "one two three four five");
    private static final List<String> MARKS = Arrays.asList("-", "=", ",", " ", ".", ":", "/");
    private static final String CHARACTERS =
            "abzAZ019 -_.,:;=/\\\"'$*+?@#%&|<>()[]{}\t\n\r\0\u00e9\u0130\u0663\u00a0\u2003";
    private static final List<Long> HUGE =
            Arrays.asList(
                    (long) Integer.MAX_VALUE,
                    (long) Integer.MIN_VALUE,
                    Long.MAX_VALUE,
                    Long.MIN_VALUE,
                    1L << 32,
                    65536L);
    private static final List<Double> FRACTIONS =
            Arrays.asList(
                    0.5,
                    -0.5,
                    0.1,
                    1.5,
                    2.5,
                    -2.5,
                    0.005,
                    1e-9,
                    1e18,
                    -0.0,
                    Double.NaN,
                    Double.POSITIVE_INFINITY);

    private final Job job;
    private final Tape tape;
    private final List<String> texts = new ArrayList<>();
    private final List<Long> numbers = new ArrayList<>();

    Scalars(Job job, Tape tape) {
        this.job = job;
        this.tape = tape;
    }

    /** Null for any other type. */
    Object of(Class<?> type) {
        if (type == String.class || type == CharSequence.class) return text();
        if (type == boolean.class || type == Boolean.class) return tape.oneIn(2);
        if (type == char.class || type == Character.class) return character();
        if (type == int.class || type == Integer.class) return (int) number();
        if (type == long.class || type == Long.class) return number();
        if (type == short.class || type == Short.class) return (short) number();
        if (type == byte.class || type == Byte.class) return (byte) number();
        if (type == double.class || type == Double.class) return fraction();
        if (type == float.class || type == Float.class) return (float) fraction();
        if (type == Number.class)
            return of(tape.among(Arrays.<Class<?>>asList(int.class, long.class, double.class)));
        if (type == BigInteger.class) return BigInteger.valueOf(number());
        if (type == BigDecimal.class) return BigDecimal.valueOf(number(), tape.below(4));
        if (type == Duration.class) return Duration.ofMillis(number() * (tape.oneIn(2) ? 1000 : 1));
        if (type == LocalDate.class) return moment().toLocalDate();
        if (type == LocalDateTime.class) return moment();
        if (type == Instant.class) return moment().toInstant(ZoneOffset.UTC);
        if (type == UUID.class) return new UUID(0, number());
        return null;
    }

    private LocalDateTime moment() {
        return LocalDateTime.of(2024, 1, 1, 0, 0)
                .plusDays(tape.below(tape.oneIn(2) ? 800 : 3))
                .plusHours(tape.below(24));
    }

    String text() {
        String text = word();
        switch (tape.below(16)) {
            case 5:
                for (int left = 2 + tape.below(3); left > 0; left--) text += mark() + (tape.oneIn(2) ? "a" : "");
                break;
            case 6:
                text = mark() + earlier() + tail();
                break;
            case 7:
                text = mark() + earlier() + (tape.oneIn(2) ? word() : "");
                break;
            case 8:
                text = earlier() + tail();
                break;
            case 9:
                text = constant(0) + text;
                break;
            case 10:
                text += word();
                break;
            case 11:
                text = word() + text + character() + word();
                break;
            case 12:
                text = tape.oneIn(2) ? character() + text : text + character();
                break;
            case 13:
                text = text.substring(0, tape.below(text.length() + 1));
                break;
            case 14:
                text =
                        tape.oneIn(2)
                                ? text.toUpperCase(Locale.ROOT)
                                : constant(0) + text + constant(0);
                break;
            case 15:
                text =
                        tape.oneIn(2)
                                ? "" + character()
                                : String.join(
                                        "",
                                        Collections.nCopies((int) Math.abs(number() % 300), "x"));
                break;
            default:
        }
        texts.add(text);
        return text;
    }

    private String word() {
        int source = tape.below(8);
        if (source >= 5 && !texts.isEmpty()) return tape.among(texts);
        return source < 2 || source > 4
                ? tape.among(TEXTS.subList(0, source == 1 ? TEXTS.size() : 5))
                : constant(source - 2);
    }

    private String earlier() {
        return texts.isEmpty() ? word() : tape.among(texts);
    }

    /** A separator that comes twice tells the first match from the last, and one from all. */
    private String tail() {
        String separator = mark();
        return separator + word() + (tape.oneIn(2) ? separator + word() : "");
    }

    /** A prefix or a separator. */
    private String mark() {
        return tape.among(job.marks.isEmpty() || tape.oneIn(2) ? MARKS : job.marks);
    }

    private String constant(int group) {
        return tape.among(group < job.texts.size() ? job.texts.get(group) : TEXTS);
    }

    private char character() {
        String from = tape.oneIn(2) ? word() : CHARACTERS;
        char chosen = from.isEmpty() ? 0 : from.charAt(tape.below(from.length()));
        return tape.oneIn(8) ? (char) (chosen + tape.below(3) - 1) : chosen;
    }

    private long number() {
        int source = tape.below(16);
        long number = tape.below(source < 4 ? 4 : 12) - (source < 4 ? 0 : 2);
        if (source >= 7 && source < 11 && !job.numbers.isEmpty())
            number = tape.among(job.numbers) * (tape.oneIn(4) ? -1 : 1) + nudge();
        if (source == 11 && !texts.isEmpty()) number = tape.among(texts).length() + nudge();
        if ((source == 12 || source == 13) && !numbers.isEmpty())
            number = tape.among(numbers) + nudge();
        if (source == 14) number = tape.below(tape.oneIn(2) ? 2000 : 100);
        if (source == 15 && tape.oneIn(2)) number = tape.among(HUGE);
        if (job.modest) number %= 5000;
        numbers.add(number);
        return number;
    }

    private int nudge() {
        return new int[] {0, 0, 1, -1}[tape.below(4)];
    }

    private double fraction() {
        int source = tape.below(5);
        if (source == 4 && !job.fractions.isEmpty()) return tape.among(job.fractions);
        return source == 3
                ? tape.among(FRACTIONS)
                : source == 2 ? number() + tape.below(100) / 100.0 : number();
    }
}
