package spill

import "runtime"

// A shelf starts a new file after so many bytes, so that the space of blocks no longer wanted is freed.
const shelfBytes = 16 << 20

// A Shelf keeps blocks of bytes in temporary files. Each file goes when nothing refers to its blocks.
type Shelf struct{ current *shelfFile }

type shelfFile struct {
	*tempFile
	size int64
}

// A Shelved is one block. It may be read by several goroutines at once.
type Shelved struct {
	file         *shelfFile
	offset, size int64
}

// Put writes a block.
func (s *Shelf) Put(block []byte) (Shelved, error) {
	if s.current == nil || s.current.size >= shelfBytes {
		file, err := newTempFile()
		if err != nil {
			return Shelved{}, err
		}
		s.current = &shelfFile{tempFile: file}
		runtime.AddCleanup(s.current, (*tempFile).discard, file)
	}
	put := Shelved{s.current, s.current.size, int64(len(block))}
	_, err := s.current.WriteAt(block, put.offset)
	s.current.size += put.size
	return put, explain(err)
}

// Read returns the block.
func (s Shelved) Read() ([]byte, error) {
	defer runtime.KeepAlive(s.file)
	block := make([]byte, s.size)
	_, err := s.file.ReadAt(block, s.offset)
	return block, explain(err)
}
