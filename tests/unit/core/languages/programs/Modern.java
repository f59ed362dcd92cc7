package shop;

class Modern {
    record Pair(int left) {
        Pair {
            left++;
        }
    }

    static int run() {
        int total = switch (new Pair(0).left()) {
            case 0 -> throw new IllegalStateException(); // UNRUN
            case 1 -> switch (1) { default -> 5; };
            default -> { yield 3; } // UNRUN
        };
        switch (total) {
            case 5 -> total++;
            default -> total--; // UNRUN
        }
        return total;
    }
}
