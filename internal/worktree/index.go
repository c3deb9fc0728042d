package worktree

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	symlinkMode = 0o120000
	gitlinkMode = 0o160000
)

// manifest is what git wrote into a tree, read from the lead's own index.
// Comparing it with the disk here finds in one walk what would take git two,
// and also what git overlooks: nested repositories, pipes and permissions.
// Its entries are sorted by path.
type manifest []entry

type entry struct {
	path string
	// id is the object's name as raw bytes.
	id    string
	mode  uint32
	stamp stamp
}

// stamp changes whenever a file does, since no program can set a ctime. The
// index keeps the low 32 bits of each number.
type stamp struct{ ctime, ctimeNanos, mtime, mtimeNanos, inode, size uint32 }

func stampOf(st *unix.Stat_t) stamp {
	return stamp{uint32(st.Ctim.Sec), uint32(st.Ctim.Nsec), uint32(st.Mtim.Sec), uint32(st.Mtim.Nsec), uint32(st.Ino), uint32(st.Size)}
}

func (e entry) object() string { return hex.EncodeToString([]byte(e.id)) }

var errBadIndex = errors.New("the worktree's index is damaged")

// readManifest parses an index of version 2, as gitformat-index(5) gives it.
// An absent index is an empty one.
func readManifest(file string, idSize int) (manifest, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	const headerSize, statSize, flagsSize = 12, 40, 2
	content := string(data)
	if len(data) < headerSize || !strings.HasPrefix(content, "DIRC\x00\x00\x00\x02") {
		return nil, errBadIndex
	}
	count := int(binary.BigEndian.Uint32(data[8:]))
	if count > len(data)/statSize {
		return nil, errBadIndex
	}
	m := make(manifest, count)
	at := headerSize
	for i := range m {
		nameAt := at + statSize + idSize + flagsSize
		name, _, ok := strings.Cut(content[min(nameAt, len(content)):], "\x00")
		if !ok {
			return nil, errBadIndex
		}
		word := func(n int) uint32 { return binary.BigEndian.Uint32(data[at+4*n:]) }
		m[i] = entry{
			path: name, id: content[at+statSize : at+statSize+idSize], mode: word(6),
			stamp: stamp{word(0), word(1), word(2), word(3), word(5), word(9)},
		}
		// One to eight NULs pad an entry to a multiple of eight bytes.
		at += (nameAt - at + len(name) + 8) &^ 7
	}
	return m, nil
}

// search returns where name is, or would be.
func (m manifest) search(name string) (int, bool) {
	return slices.BinarySearchFunc(m, name, func(e entry, name string) int { return strings.Compare(e.path, name) })
}

// find returns the entry for name, or the zero entry.
func (m manifest) find(name string) entry {
	if i, ok := m.search(name); ok {
		return m[i]
	}
	return entry{}
}

// below returns the range of the entries in the folder dir.
func (m manifest) below(dir string) (start, end int) {
	// "0" is the character after the slash.
	start, _ = m.search(dir + "/")
	end, _ = m.search(dir + "0")
	return start, end
}

func (m manifest) holdsFolder(dir string) bool {
	start, end := m.below(dir)
	return start < end
}

func (m manifest) submodules() []entry {
	var links []entry
	for _, e := range m {
		if e.mode == gitlinkMode {
			links = append(links, e)
		}
	}
	return links
}
