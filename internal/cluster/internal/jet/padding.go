package jet

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/nats-io/nats.go"
)

// NATS keeps a stream in files, called blocks. A message that is deleted stays in its block until
// all the others there have gone too. So a stream is erased by filling its last block with
// padding, copying what is still wanted from before that to after it, and purging the rest. The
// padding also outweighs what a Raft log may hold before NATS compacts it.
const blockBytes = 8 << 20 // at most

// ErrUnswept says that erasing must wait.
var ErrUnswept = errors.New("a file that no record names has yet to be named or swept away")

// Padding returns enough to fill a block.
func Padding() []byte { return Random(blockBytes + 1) }

// Random returns bytes that neither NATS nor a file system can compress.
func Random(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

// Pad returns the sequence of the padding's last message.
func (l *Link) Pad(ctx context.Context, subject string) (last uint64, err error) {
	for _, part := range Split(Padding(), l.PartSize()) {
		if last, err = l.Publish(ctx, &nats.Msg{Subject: subject, Data: part}); err != nil {
			return 0, err
		}
	}
	return last, nil
}
