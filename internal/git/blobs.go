package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// TextLimit is the size above which a file is data: diffs name it without its
// lines, and ReadHeads cuts it off.
const TextLimit = 4 << 20

// streamLargeFiles has git pass a file above TextLimit through, and not load it.
func (g Command) streamLargeFiles() Command {
	return g.Set("core.bigFileThreshold=" + strconv.Itoa(TextLimit))
}

// EachBlob streams each of the objects that is a file to visit, with its index
// and size. Visit need not read to the end.
func (fl *Files) EachBlob(ctx context.Context, objects []string, visit func(i, size int, content io.Reader) error) error {
	if len(objects) == 0 {
		return nil
	}
	source, sink := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := fl.repo.User().streamLargeFiles().InputList(objects).Stream(ctx, sink, "cat-file", "-z", "--buffer", "--batch=%(objecttype) %(objectsize)")
		sink.CloseWithError(err)
		ended <- err
	}()
	err := readBatch(bufio.NewReader(source), objects, visit)
	source.Close()
	return cmp.Or(err, <-ended)
}

func readBatch(batch *bufio.Reader, objects []string, visit func(i, size int, content io.Reader) error) error {
	for i, object := range objects {
		header, err := batch.ReadString('\n')
		// Git repeats the name of a missing object, which may have several lines.
		for missing := object + " missing\n"; err == nil && header != missing && strings.HasPrefix(missing, header); {
			var more string
			more, err = batch.ReadString('\n')
			header += more
		}
		if err != nil {
			return err
		}
		if header == object+" missing\n" {
			continue
		}
		kind, number, _ := strings.Cut(strings.TrimSpace(header), " ")
		size, err := strconv.Atoi(number)
		if err != nil {
			return fmt.Errorf("git cat-file answered %q for %s", header, object)
		}
		content := &io.LimitedReader{R: batch, N: int64(size)}
		if kind == "blob" {
			if err := visit(i, size, content); err != nil {
				return err
			}
		}
		if _, err := batch.Discard(int(content.N) + len("\n")); err != nil {
			return err
		}
	}
	return nil
}

// ReadBlobs returns the content of each object in one batch, and nil for one
// that is absent or no file. For files that an agent wrote, use ReadHeads.
func (fl *Files) ReadBlobs(ctx context.Context, objects ...string) ([][]byte, error) {
	blobs := make([][]byte, len(objects))
	return blobs, fl.EachBlob(ctx, objects, func(i, size int, content io.Reader) error {
		blobs[i] = make([]byte, size)
		_, err := io.ReadFull(content, blobs[i])
		return err
	})
}

// Head is the start of a file. Data is nil if there is no such file.
type Head struct {
	Data []byte
	// Cut is set when the file is longer than TextLimit.
	Cut bool
}

// ReadHeads is ReadBlobs for at most TextLimit bytes of each object.
func (fl *Files) ReadHeads(ctx context.Context, objects ...string) ([]Head, error) {
	heads := make([]Head, len(objects))
	return heads, fl.EachBlob(ctx, objects, func(i, size int, content io.Reader) error {
		heads[i] = Head{make([]byte, min(size, TextLimit)), size > TextLimit}
		_, err := io.ReadFull(content, heads[i].Data)
		return err
	})
}

// FilesHolding returns the text files of a commit that hold any of the texts, each of one line.
func (fl *Files) FilesHolding(ctx context.Context, commit string, texts []string) ([]string, error) {
	found, err := fl.grep(texts).List(ctx, "grep", "-I", "--fixed-strings", "-l", "-z", "--no-color", "--no-recurse-submodules", "-f", "-", commit, "--")
	if AnsweredNo(err) {
		return nil, nil
	}
	for i, name := range found {
		found[i] = fl.repo.ToRoot(strings.TrimPrefix(name, commit+":"))
	}
	return found, err
}

// grep passes the texts on standard input, where they are in no list of processes.
func (fl *Files) grep(texts []string) Command {
	return fl.repo.User().Input([]byte(strings.Join(texts, "\n") + "\n"))
}

// Holding returns those of the texts, each of one line, that some file of a commit holds.
func (fl *Files) Holding(ctx context.Context, commit string, texts []string) (map[string]bool, error) {
	held := map[string]bool{}
	if len(texts) == 0 {
		return held, nil
	}
	out, err := fl.grep(texts).Run(ctx, "grep", "--text", "--fixed-strings", "--only-matching", "-h", "--no-color", "--no-recurse-submodules", "-f", "-", commit, "--")
	if err != nil && !AnsweredNo(err) {
		return nil, err
	}
	for _, text := range texts {
		held[text] = strings.Contains(out, text)
	}
	return held, nil
}
