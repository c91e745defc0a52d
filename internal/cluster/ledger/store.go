package ledger

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/util"

	"example.com/accrete/internal/codec"
)

// A key begins with one of these.
const (
	caseKeys      = "i" // by id
	correctedKeys = "c" // the ids whose labels have been corrected
	deliveredKeys = "d" // the rows that were learned with ids
	markKey       = "m"
)

// Keys are hashes, so each compaction rewrites a whole level, and had better take in many tables.
// For the same reason only the tables' indexes and filters are worth a place in the cache. Large
// blocks keep those small, and pooled buffers, which can be far too long, would crowd them out.
var (
	options = opt.Options{
		Filter: filter.NewBloomFilter(10), BlockCacheCapacity: 32 * opt.MiB, OpenFilesCacheCapacity: 256,
		BlockSize: 16 * opt.KiB, DisableBufferPool: true, BlockCacheEvictRemoved: true,
		WriteBuffer: 2 * opt.MiB, CompactionTableSize: 8 * opt.MiB, DisableSeeksCompaction: true,
		CompactionL0Trigger: 32, WriteL0SlowdownTrigger: 96, WriteL0PauseTrigger: 128,
	}
	uncached = opt.ReadOptions{DontFillCache: true}
)

// A Store holds values by key: on disk up to some checkpoint, and in memory since. The disk is
// only a cache of the chunks that [Store.Chunks] has given out, which the caller keeps.
type Store struct {
	Folder string

	db      *leveldb.DB // nil unless it is open
	changes map[string]item
	size    int
}

type item struct {
	touched Time
	value   []byte
}

// A Mark says which of the caller's chunks the disk has: those after Start, up to End.
type Mark struct{ Start, End uint64 }

// Open returns the mark of what the folder has. If that is not of use, or cannot be read, it
// starts afresh, and returns none.
func (s *Store) Open(isOfUse func(Mark) bool) (Mark, error) {
	if mark, err := s.open(); err == nil && isOfUse(mark) {
		return mark, nil
	}
	s.Close()
	if err := os.RemoveAll(s.Folder); err != nil {
		return Mark{}, s.failed(err)
	}
	return s.open()
}

func (s *Store) open() (mark Mark, err error) {
	s.db, err = leveldb.OpenFile(s.Folder, &options)
	if err != nil {
		return mark, s.failed(err)
	}
	stored, err := s.db.Get([]byte(markKey), nil)
	if errors.Is(err, leveldb.ErrNotFound) {
		return mark, nil
	} else if err == nil {
		_, err = binary.Decode(stored, binary.BigEndian, &mark)
	}
	return mark, s.failed(err)
}

// IsOpen reports whether the disk is in use. A store closes when that fails.
func (s *Store) IsOpen() bool { return s.db != nil }

// Close keeps the changes.
func (s *Store) Close() {
	if s.db != nil {
		_ = s.db.Close() // whatever it loses is fetched again
	}
	s.db = nil
}

func (s *Store) failed(err error) error {
	if err == nil {
		return nil
	}
	s.Close()
	return fmt.Errorf("cannot keep the remembered predictions in %s (%w); see that it has room and can be written",
		s.Folder, err)
}

// Size returns roughly how many bytes the changes take.
func (s *Store) Size() int { return s.size }

func (s *Store) get(key string) (item, error) {
	if changed, ok := s.changes[key]; ok || s.db == nil {
		return changed, nil
	}
	stored, err := s.db.Get([]byte(key), &uncached)
	if errors.Is(err, leveldb.ErrNotFound) {
		return item{}, nil
	}
	return itemOf(stored), s.failed(err)
}

func itemOf(stored []byte) item {
	touched, n := binary.Varint(stored)
	return item{Time(touched), stored[max(n, 0):]}
}

func (s *Store) put(key string, it item) {
	const overhead = 100
	if s.changes == nil {
		s.changes = map[string]item{}
	}
	s.changes[key], s.size = it, s.size+len(it.value)+overhead
}

// each visits the items whose keys have a prefix, which it leaves off. Their order is not that of every replay.
func (s *Store) each(prefix string, visit func(key string, it item) error) error {
	for key, it := range s.changes {
		if key[:1] != prefix {
			continue
		}
		if err := visit(key[1:], it); err != nil {
			return err
		}
	}
	if s.db == nil {
		return nil
	}
	stored := s.db.NewIterator(util.BytesPrefix([]byte(prefix)), &uncached)
	defer stored.Release()
	for stored.Next() {
		if _, changed := s.changes[string(stored.Key())]; changed {
			continue
		}
		if err := visit(string(stored.Key()[1:]), itemOf(stored.Value())); err != nil {
			return err
		}
	}
	return stored.Error()
}

// A chunk is some items as they are kept for good.
type chunk []keyed

type keyed struct {
	key     string
	touched Time
	value   string
}

func (k *chunk) code(c *codec.Coder) {
	c.Version(1)
	codec.Slice(c, (*[]keyed)(k), func(it *keyed) {
		c.String(&it.key)
		it.touched.code(c)
		c.String(&it.value)
	})
}

func decodeChunk(packed []byte) (k chunk, err error) {
	data, err := snappy.Decode(nil, packed)
	if err == nil {
		err = codec.Decode(bytes.NewReader(data), int64(len(data)), k.code)
	}
	if err != nil {
		return nil, fmt.Errorf("the remembered predictions cannot be read (%w); upgrade accrete, or restore a backup", err)
	}
	return k, nil
}

// Chunks returns the changes, in pieces of about so many bytes before they are compressed.
func (s *Store) Chunks(most int) (chunks [][]byte) {
	var k chunk
	size, keys := 0, slices.Sorted(maps.Keys(s.changes))
	for i, key := range keys {
		it := s.changes[key]
		k, size = append(k, keyed{key, it.touched, string(it.value)}), size+len(key)+len(it.value)
		if size >= most || i == len(keys)-1 {
			var data bytes.Buffer
			_ = codec.Encode(&data, k.code) // a buffer takes anything
			chunks, k, size = append(chunks, snappy.Encode(nil, data.Bytes())), k[:0], 0
		}
	}
	return chunks
}

// Absorb writes a chunk to the disk, which must be open and then has the mark.
func (s *Store) Absorb(mark Mark, packed []byte) error {
	k, err := decodeChunk(packed)
	if err != nil {
		return err
	}
	const framing = 32
	size := framing
	for _, it := range k {
		size += len(it.key) + len(it.value) + framing
	}
	batch := leveldb.MakeBatch(size)
	var value []byte
	for _, it := range k {
		value = append(binary.AppendVarint(value[:0], int64(it.touched)), it.value...)
		batch.Put([]byte(it.key), value)
	}
	return s.write(batch, mark)
}

func (s *Store) write(batch *leveldb.Batch, mark Mark) error {
	batch.Put([]byte(markKey), binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, mark.Start), mark.End))
	return s.failed(s.db.Write(batch, nil))
}

// DropChanges is for when the disk has absorbed them.
func (s *Store) DropChanges() { s.changes, s.size = nil, 0 }

// Expire deletes from the disk those of a chunk's items that were last touched before a time. It
// returns how many were predictions that had had no label.
func (s *Store) Expire(mark Mark, packed []byte, before Time) (waiting int64, err error) {
	k, err := decodeChunk(packed)
	if err != nil {
		return 0, err
	}
	var batch leveldb.Batch
	for _, old := range k {
		it, err := s.get(old.key)
		if err != nil {
			return 0, err
		}
		if it.touched != old.touched || it.touched >= before {
			continue
		}
		if batch.Delete([]byte(old.key)); old.key[:1] != caseKeys {
			continue
		}
		if c, err := decodeCase("", it.value); err == nil && c.IsWaiting() {
			waiting++
		}
	}
	return waiting, s.write(&batch, mark)
}
