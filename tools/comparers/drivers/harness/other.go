// For mutants: a value that differs from the given one. It is no test file, so that the package's own code can call it.
package witness

import fixReflect "reflect"

func fixDriverOther[T any](given T) (other T) {
	value := fixReflect.ValueOf(&other).Elem()
	if fixReflect.ValueOf(&given).Elem().IsZero() {
		switch {
		case value.CanInt():
			value.SetInt(1)
		case value.CanUint():
			value.SetUint(1)
		case value.CanFloat():
			value.SetFloat(1)
		case value.Kind() == fixReflect.Bool:
			value.SetBool(true)
		case value.Kind() == fixReflect.String:
			value.SetString("~")
		}
	}
	return other
}
