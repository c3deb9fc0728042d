package judges

import "path"

// IsLockFile reports whether a tool wrote the file to pin the project's dependencies.
func IsLockFile(name string) bool { return isDependencyList(name) && path.Ext(name) != ".txt" }
