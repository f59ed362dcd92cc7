//go:build !never

package main

import "fmt"

type box struct {
	size int
}

var first = grade(1)

func (b box) unused() {} // UNRUN

func grade(score int) string {
	if score < 0 {
		return "none" // UNRUN
	} else if half := score / 2; half < 5 {
		return "low"
	} else if score > 99 { // UNRUN
		return "top" // UNRUN
	} else { // UNRUN
		panic("odd") // UNRUN
	}
}

func pick(key any) (total int) {
outer:
	for range 2 {
		for {
			continue outer
		}
	}
	switch total {
	case 1: // UNRUN
	case 0:
		fallthrough
	default:
		goto done
	}
	total-- // UNRUN
done:
	total++
	switch key.(type) {
	case string: // UNRUN
		total = 9 // UNRUN
	}
	select {
	default:
		return total
	}
}

func main() {
	never := func() int { return 1 } // UNRUN
	fmt.Println(first, pick(1), never != nil, other())
}
