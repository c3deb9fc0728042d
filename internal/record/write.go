package record

import "path"

// WriteReport writes a report that belongs to no milestone below .moai/reports,
// and returns its path from the project's root.
func WriteReport(root, name, markdown string) (string, error) {
	name = path.Join(".moai/reports", name)
	return name, folder(root).write(name, []byte(markdown))
}
