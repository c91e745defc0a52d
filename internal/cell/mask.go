package cell

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// A Mask stands for a cell that must not be stored. It has the hashes that are taken of a cell
// which is not learned, so that its row is still known again and can be found.
type Mask struct {
	Key   uint32 // by which a stored row is found
	Print uint64 // the cell's term in its row's fingerprint
	Shard uint64 // which picks the row's shard, if the column does that

	Dated, Measured bool // its column had dates, or fractions
}

const (
	maskPrefix = "~masked:"
	maskBytes  = 4 + 8 + 8 + 2
)

// String returns the text that takes the cell's place. Servers store it.
func (m Mask) String() string {
	data, _ := binary.Append(make([]byte, 0, maskBytes), binary.LittleEndian, m) // its size is fixed
	return maskPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// Masked reads what [Mask.String] wrote.
func Masked(text string) (m Mask, ok bool) {
	if text, ok = strings.CutPrefix(text, maskPrefix); !ok {
		return Mask{}, false
	}
	return decodeMask(text)
}

func decodeMask(text string) (m Mask, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(data) != maskBytes {
		return m, false
	}
	_, err = binary.Decode(data, binary.LittleEndian, &m)
	return m, err == nil
}
