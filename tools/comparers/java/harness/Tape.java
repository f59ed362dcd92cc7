package sonarremedy;

import java.util.*;

/**
 * The choices that make one input. The same tape builds the same input in each version, and 0 is
 * the simplest choice.
 */
final class Tape {
    final List<Integer> choices;
    private final Random more;
    int used;

    /** Where each call that only prepares an object starts and ends. */
    final List<int[]> steps = new ArrayList<>();

    /** Past its end it is filled from `more`, or without that with zeros. */
    Tape(List<Integer> choices, Random more) {
        this.choices = new ArrayList<>(choices);
        this.more = more;
    }

    int below(int bound) {
        if (used == choices.size()) choices.add(more == null ? 0 : more.nextInt(1 << 20));
        return choices.get(used++) % bound;
    }

    boolean oneIn(int times) {
        return below(times) == times - 1;
    }

    <T> T among(List<T> items) {
        return items.get(below(items.size()));
    }

    List<Integer> without(int[] step) {
        List<Integer> rest = taken();
        rest.subList(step[0], step[1]).clear();
        return rest;
    }

    List<Integer> taken() {
        return new ArrayList<>(choices.subList(0, used));
    }

    static List<Integer> varied(List<Integer> original, Random random) {
        List<Integer> choices = new ArrayList<>(original);
        for (int changes = 1 + random.nextInt(3); changes > 0 && !choices.isEmpty(); changes--) {
            int at = random.nextInt(choices.size());
            List<Integer> part =
                    choices.subList(at, Math.min(choices.size(), at + 1 + random.nextInt(8)));
            switch (random.nextInt(8)) {
                case 0:
                    part.clear();
                    break;
                case 1:
                    choices.addAll(at, new ArrayList<>(part));
                    break;
                case 2:
                    choices.subList(at, choices.size()).clear();
                    break;
                default:
                    choices.set(at, random.nextInt(1 << 20));
            }
        }
        return choices;
    }
}
