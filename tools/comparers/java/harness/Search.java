package sonarremedy;

import java.io.IOException;
import java.util.*;

/** Looks for an input on which two versions differ, led by the branches that inputs take. */
final class Search {
    private static final int FEWEST_INPUTS = 3000,
            MOST_INPUTS = 8000,
            HOPELESS_AFTER = 300,
            MOST_SHRINKS = 300;

    /** Loading the classes anew takes as long as this many inputs. */
    private static final int RENEWAL = 6;

    private static final long FUEL = 5000, MORE_FUEL = 4 * FUEL;

    private final Job job;
    private final Version before, after, probedBefore, probedAfter;
    private final List<Site> sites = new ArrayList<>();
    private final Random random = new Random(1);
    private final List<List<Integer>> interesting = new ArrayList<>(),
            nearTheChange = new ArrayList<>();
    private final Set<Integer> paths = new HashSet<>();
    private final Map<String, Integer> obstacles = new TreeMap<>();
    private String doubt;
    private int compared;

    Search(Job job) throws IOException {
        this.job = job;
        before = new Version(job, job.list("before"));
        after = new Version(job, job.list("after"));
        probedBefore = new Version(job, job.list("probed-before"));
        probedAfter = new Version(job, job.list("probed-after"));
        for (String line : job.list("sites")) sites.add(new Site(line));
    }

    /** A word for the outcome, then its details, with tabs between them. */
    String outcome() throws IOException {
        try (Version a = before;
                Version b = after;
                Version c = probedBefore;
                Version d = probedAfter) {
            for (String field : job.list("static-fields")) {
                if (!before.initial(field).equals(after.initial(field)))
                    doubt =
                            "doubt\t"
                                    + field
                                    + "\t"
                                    + apart("", before.initial(field), after.initial(field));
            }
            for (int tried = 0;
                    tried + RENEWAL * probedBefore.renewals
                            < (lack() == null && doubt == null
                                    ? FEWEST_INPUTS
                                    : doubt != null ? FEWEST_INPUTS / 2 : MOST_INPUTS);
                    tried++) {
                if (tried == HOPELESS_AFTER && compared == 0) break;
                String difference = attempt(next());
                if (difference != null) return difference;
            }
            return doubt != null ? doubt : lack() != null ? lack() : "same";
        }
    }

    private Tape next() {
        List<List<Integer>> from = random.nextBoolean() ? interesting : nearTheChange;
        if (from.isEmpty() || random.nextInt(3) == 0)
            return new Tape(Collections.emptyList(), random);
        return new Tape(Tape.varied(from.get(random.nextInt(from.size())), random), random);
    }

    private Call call(Version version, Tape tape, int mutant, long fuel) {
        return new Call(job, version, tape.among(job.entries), tape, sites.size(), mutant, fuel);
    }

    private Call call(Version version, List<Integer> choices) {
        return call(version, new Tape(choices, null), -1, MORE_FUEL);
    }

    private Job.Entry entryOf(List<Integer> choices) {
        return new Tape(choices, null).among(job.entries);
    }

    /** Instrumented code runs first, since it stops in an endless loop. */
    private String attempt(Tape tape) {
        Call old = call(probedBefore, tape, -1, FUEL);
        List<Integer> choices = tape.taken();
        if (old.crashed) return null;
        if (old.unusable != null) return obstacle(old.unusable);
        Call probed = call(probedAfter, choices);
        // Probes change nothing, unless they have a fault. So some inputs, and all that differ, run
        // without them too.
        if (!old.matches(probed) || compared % 10 == 0) {
            if (!old.matches(call(before, choices))) return obstacle("unsteady\t");
            Call now = probed.endless ? probed : call(after, choices);
            if (!old.matches(now)) return differing(choices, old, now);
            if (!old.matches(probed)) return obstacle("unsteady\t");
        }
        compared++;
        entryOf(choices).compared++;
        boolean isNew = false, atBoundary = false;
        int path = 0;
        for (int index = 0; index < sites.size(); index++) {
            Site site = sites.get(index);
            int did = old.sites[index] | probed.sites[index];
            isNew |= (did & ~site.seen) != 0;
            site.seen |= did;
            if (site.isChanged()) path = 31 * path + did;
            atBoundary |= site.isChanged() && (did & Probe.BOUNDARY) != 0;
        }
        boolean isNewPath = path != 0 && paths.add(path);
        if (isNew) interesting.add(choices);
        if (isNewPath) nearTheChange.add(choices);
        tryMutants(
                choices, old, probed, isNew || isNewPath || (atBoundary && random.nextInt(4) == 0));
        return null;
    }

    private String obstacle(String what) {
        obstacles.merge(what, 1, Integer::sum);
        return null;
    }

    private void tryMutants(List<Integer> choices, Call old, Call now, boolean isRare) {
        for (int index = 0; index < sites.size(); index++) {
            Site site = sites.get(index);
            for (int mutant = 0; mutant < site.mutants; mutant++) {
                if (!site.wants(mutant, old.sites[index] | now.sites[index], isRare)) continue;
                Probe.forced = mutant == 1;
                Call mutated =
                        call(
                                site.isOld ? probedBefore : probedAfter,
                                new Tape(choices, null),
                                index,
                                MORE_FUEL);
                if (!old.matches(mutated) && (mutated.unusable == null || mutated.endless))
                    site.kill(mutant);
            }
        }
    }

    /** Null if the search should go on. */
    private String differing(List<Integer> found, Call old, Call now) {
        List<Integer> choices = found;
        if (now.endless)
            return "doubt\t"
                    + old.code("")
                    + "\t"
                    + Render.plain(old.seen.get(""))
                    + "\tno answer after many steps";
        if (plainlyApart(choices) != null) {
            choices = shrunk(choices);
            // Objects' hash codes, and so the order of some sets, are new with each loader.
            String first = plainlyApart(choices);
            for (int times = 0; times < 6 && first != null; times++) {
                for (Version each : Arrays.asList(before, after, probedBefore, probedAfter))
                    each.renew();
                if (!first.equals(plainlyApart(choices))) first = null;
            }
            if (first != null) return "differs\t" + first;
        }
        if (doubt == null) {
            String shown = shown(old, now, false);
            doubt =
                    now.unusable != null
                            ? now.unusable
                            : "doubt\t"
                                    + (shown != null
                                            ? shown
                                            : old.code("") + "\tone state\tanother");
        }
        if (paths.add(Arrays.hashCode(old.sites))) nearTheChange.add(found);
        return null;
    }

    private String plainlyApart(List<Integer> choices) {
        if (entryOf(choices).isPrivate) return null; // Its callers may never give it such an input.
        Call old = call(probedBefore, new Tape(choices, null), -1, FUEL);
        if (old.crashed || old.unusable != null) return null;
        Call probed = call(probedAfter, choices),
                now = probed.endless ? probed : call(after, choices);
        boolean sameInput =
                now.called == old.called
                        && now.statements
                                .subList(0, now.called)
                                .equals(old.statements.subList(0, old.called));
        return sameInput && now.unusable == null ? shown(old, now, true) : null;
    }

    private static String shown(Call old, Call now, boolean plainly) {
        for (Map.Entry<String, String> each : old.seen.entrySet()) {
            String what = each.getKey(), was = each.getValue(), is = now.seen.get(what);
            if (is == null) return null;
            if (plainly ? !Render.plain(was).equals(Render.plain(is)) : !was.equals(is)) {
                String label = what.trim().isEmpty() ? "" : what.trim() + ": ";
                return old.code(what)
                        + "\t"
                        + (plainly
                                ? apart(label, Render.plain(was), Render.plain(is))
                                : apart(label, was, is));
            }
        }
        return null;
    }

    /** Of long texts, the part around the first difference. */
    private static String apart(String label, String one, String other) {
        String was = Render.marksRemoved(one), is = Render.marksRemoved(other);
        int same = 0;
        while (same < Math.min(was.length(), is.length()) && was.charAt(same) == is.charAt(same))
            same++;
        int from = same < 120 ? 0 : same - 60;
        String start = label + (from > 0 ? "..." : "");
        return start + was.substring(from) + "\t" + start + is.substring(from);
    }

    private List<Integer> shrunk(List<Integer> found) {
        List<Integer> best = found;
        for (int step = 0; ; step++) {
            Tape tape = new Tape(best, null);
            call(probedBefore, tape, -1, FUEL);
            if (step >= tape.steps.size()) break;
            List<Integer> smaller = tape.without(tape.steps.get(tape.steps.size() - 1 - step));
            if (smaller.size() < best.size() && plainlyApart(smaller) != null) {
                best = smaller;
                step--;
            }
        }
        String shortest = plainlyApart(best);
        int length = shortest == null ? 0 : shortest.indexOf('\t'), left = MOST_SHRINKS;
        for (int size : new int[] {0, 4, 2, 1}) {
            for (int at = 1; at < best.size() && left > 0; at++, left--) {
                List<Integer> smaller = new ArrayList<>(best);
                if (size == 0) smaller.set(at, 0);
                else smaller.subList(at, Math.min(smaller.size(), at + size)).clear();
                String apart = plainlyApart(smaller);
                if (apart != null && apart.indexOf('\t') <= length) {
                    best = smaller;
                    length = apart.indexOf('\t');
                    if (size > 0) at--;
                }
            }
        }
        return best;
    }

    private String lack() {
        boolean uncalled =
                compared == 0
                        || job.entries.stream()
                                .anyMatch(each -> each.changed && each.compared == 0);
        Optional<String> outside =
                obstacles.keySet().stream()
                        .filter(
                                each ->
                                        each.startsWith("outside")
                                                && obstacles.get(each) > compared / 10)
                        .findFirst();
        if (uncalled)
            return obstacles.isEmpty()
                    ? "uncalled\t"
                    : Collections.max(obstacles.entrySet(), Map.Entry.comparingByValue()).getKey();
        for (int index = 0; index < sites.size(); index++) {
            String lack = sites.get(index).lack();
            if (lack != null) return outside.orElse(lack + "\t" + index);
        }
        return null;
    }
}
