package sonarremedy;

/** A place in instrumented code, and what the inputs have shown of it. */
final class Site {
    private static final int MOST_TRIES = 400;

    private final int needed;

    /** 2 for a condition, which is held false and then true. */
    final int mutants;

    private final int neededKills;
    private final boolean[] killed = new boolean[2];
    private final int[] tries = new int[2];
    final boolean isOld;
    int seen;

    Site(String line) {
        String[] parts = line.split("\t");
        needed = Integer.parseInt(parts[0]);
        mutants = Integer.parseInt(parts[1]);
        neededKills = Integer.parseInt(parts[2]);
        isOld = parts[3].equals("True");
    }

    boolean isChanged() {
        return needed != 0;
    }

    private int kills() {
        return (killed[0] ? 1 : 0) + (killed[1] ? 1 : 0);
    }

    /** Whether the mutant is worth running on an input that did this here. */
    boolean wants(int mutant, int did, boolean isRare) {
        boolean infects =
                mutants == 1 ? did != 0 : (did & (mutant == 0 ? Probe.TRUE : Probe.FALSE)) != 0;
        return infects
                && kills() < neededKills
                && !killed[mutant]
                && (isRare || tries[mutant]++ < MOST_TRIES);
    }

    void kill(int mutant) {
        killed[mutant] = true;
    }

    /** Null if nothing is lacking. */
    String lack() {
        int lacking =
                (needed
                                | (needed != 0 && (seen & Probe.TWO_WAY) != 0
                                        ? Probe.TRUE | Probe.FALSE
                                        : 0))
                        & ~seen;
        if ((lacking & Probe.REACHED) != 0) return "unreached";
        if ((lacking & (Probe.TRUE | Probe.FALSE)) != 0)
            return (lacking & Probe.TRUE) != 0 ? "never true" : "never false";
        return lacking != 0 ? "boundary" : kills() < neededKills ? "mutant" : null;
    }
}
