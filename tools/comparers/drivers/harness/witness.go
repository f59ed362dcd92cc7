// Runs a driver, and records what its calls do. It gets the driver's package. `calls.py` gives the form.
// Imports have other names, so that none clashes with a name of that package.
package witness

import (
	fixFmt "fmt"
	fixLog "log"
	fixOs "os"
	fixReflect "reflect"
	fixRuntime "runtime"
	fixSort "sort"
	fixStrings "strings"
	fixTesting "testing"
)

const fixDriverDeepest = 8

var fixDriverRecord, fixDriverPrinted *fixOs.File
var fixDriverRenamed = " " + fixOs.Getenv("FIX_DRIVER_RENAMED") + " "

func TestFixDriver(*fixTesting.T) {
	fixDriverRecord, _ = fixOs.Create(fixOs.Getenv("FIX_DRIVER_RECORD"))
	fixDriverPrinted, _ = fixOs.Create(fixOs.Getenv("FIX_DRIVER_RECORD") + ".printed")
	fixOs.Stdout, fixOs.Stderr = fixDriverPrinted, fixDriverPrinted
	fixLog.SetOutput(fixDriverPrinted)
	fixLog.SetFlags(0)
	defer func() {
		if failure := recover(); failure != nil {
			fixDriverNote("!", fixFmt.Sprint("panic: ", failure))
		}
	}()
	fixDriverNote("^", "")
	drive()
	fixDriverNote(".", "")
}

func fixDriverNote(mark, text string) {
	fixDriverRecord.WriteString(mark + fixStrings.ReplaceAll(text, "\n", `\n`) + "\n")
}

func see(function interface{}, given ...interface{}) (results []interface{}) {
	callee := fixReflect.ValueOf(function)
	found := fixRuntime.FuncForPC(callee.Pointer())
	file, _ := found.FileLine(callee.Pointer())
	if fixStrings.HasSuffix(file, "fix_driver_test.go") || fixStrings.HasSuffix(found.Name(), "-fm") {
		panic("`see` takes a function of the project, or a method as in (*T).Name with its receiver first")
	}
	name := found.Name()[fixStrings.LastIndex(found.Name(), ".")+1:]
	if fixStrings.Contains(found.Name(), ".func") {
		name = "func"
	}
	arguments := fixDriverArguments(callee.Type(), given)
	before := name + "(" + fixDriverList(arguments, 0) + ")"
	fixDriverNote(">", name+" "+before)
	fixDriverPrinted.Truncate(0)
	fixDriverPrinted.Seek(0, 0)
	var returned []fixReflect.Value
	results = make([]interface{}, callee.Type().NumOut())
	defer func() {
		outcome := "(" + fixDriverList(returned, 0) + ")"
		if failure := recover(); failure != nil {
			outcome = fixFmt.Sprint("panics with ", failure)
			if fixStrings.Contains(outcome, "nil pointer dereference") {
				outcome = "crashes with a nil pointer"
			}
		}
		if after := name + "(" + fixDriverList(arguments, 0) + ")"; after != before {
			outcome += " and leaves " + after
		}
		if printed, _ := fixOs.ReadFile(fixDriverPrinted.Name()); len(printed) > 0 {
			outcome += fixFmt.Sprintf(" and prints %q", printed)
		}
		fixDriverNote("<", outcome)
	}()
	returned = callee.Call(arguments)
	for index, value := range returned {
		results[index] = value.Interface()
	}
	return results
}

func fixDriverArguments(kind fixReflect.Type, given []interface{}) (arguments []fixReflect.Value) {
	last := kind.NumIn() - 1
	if len(given) != last+1 && !(kind.IsVariadic() && len(given) >= last) {
		panic("`see` got the wrong number of arguments for a " + kind.String())
	}
	for index, each := range given {
		var wanted fixReflect.Type
		if kind.IsVariadic() && index >= last {
			wanted = kind.In(last).Elem()
		} else {
			wanted = kind.In(index)
		}
		if each == nil {
			arguments = append(arguments, fixReflect.Zero(wanted))
		} else {
			arguments = append(arguments, fixReflect.ValueOf(each).Convert(wanted))
		}
	}
	return arguments
}

func fixDriverList(values []fixReflect.Value, depth int) string {
	var parts []string
	for _, each := range values {
		parts = append(parts, fixDriverShow(each, depth+1))
	}
	return fixStrings.Join(parts, ", ")
}

func fixDriverShow(value fixReflect.Value, depth int) string {
	if depth > fixDriverDeepest {
		return "..."
	}
	var parts []string
	switch kind := value.Kind(); kind {
	case fixReflect.Ptr, fixReflect.Interface, fixReflect.Func, fixReflect.Chan, fixReflect.Map, fixReflect.Slice:
		if value.IsNil() {
			return "nil"
		}
	}
	switch value.Kind() {
	case fixReflect.Ptr:
		return "&" + fixDriverShow(value.Elem(), depth+1)
	case fixReflect.Interface:
		return value.Elem().Type().String() + "(" + fixDriverShow(value.Elem(), depth) + ")"
	case fixReflect.Func, fixReflect.Chan, fixReflect.UnsafePointer:
		return value.Kind().String()
	case fixReflect.String:
		return fixFmt.Sprintf("%q", value.String())
	case fixReflect.Slice, fixReflect.Array:
		for index := 0; index < value.Len(); index++ {
			parts = append(parts, fixDriverShow(value.Index(index), depth+1))
		}
	case fixReflect.Map:
		for each := value.MapRange(); each.Next(); {
			parts = append(parts, fixDriverShow(each.Key(), depth+1)+": "+fixDriverShow(each.Value(), depth+1))
		}
		fixSort.Strings(parts)
	case fixReflect.Struct:
		for index := 0; index < value.NumField(); index++ {
			field := value.Type().Field(index)
			if field.PkgPath == "" || !fixStrings.Contains(fixDriverRenamed, " "+field.Name+" ") {
				parts = append(parts, field.Name+": "+fixDriverShow(value.Field(index), depth+1))
			}
		}
	default:
		return fixFmt.Sprintf("%#v", value)
	}
	return "{" + fixStrings.Join(parts, ", ") + "}"
}
