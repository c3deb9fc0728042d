package disk

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// UserFolder returns the lead's folder for this user in a folder that all users
// share, and whether it is this user's alone. It makes the folder if need be.
func UserFolder(shared string) (dir string, ok bool) {
	dir = filepath.Join(RealPath(shared), "lead-"+strconv.Itoa(os.Getuid()))
	return dir, OwnFolder(dir)
}

// OwnFolder makes dir if need be, and reports whether this user alone controls it.
// Others may pass through, for the sake of a service that changes user.
func OwnFolder(dir string) bool {
	const writable = 2
	_ = os.Mkdir(dir, 0o711)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && info.Mode()&0o022 == 0 &&
		int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() && syscall.Access(dir, writable) == nil
}
