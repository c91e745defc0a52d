package tableio

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"example.com/accrete/internal/fault"
)

// An npyReader reads an array saved by numpy.save.
type npyReader struct {
	*grid
	*npyHeader
}

func (j *job) readNPY(stream *bufio.Reader) error {
	header, err := readNPYHeader(stream)
	if err != nil {
		return err
	}
	r := &npyReader{j.newGrid(), header}
	for _, f := range header.fields {
		if _, err := r.addColumn(f.name, f.kind); err != nil {
			return err
		}
	}
	if header.byColumn {
		err = j.withStored(stream, r.readByColumn)
	} else {
		err = r.readByRow(j.newInput(stream))
	}
	if err != nil {
		return err
	}
	return r.finish()
}

func (r *npyReader) readByRow(in *input) error {
	in.onIdle = r.cut
	for row := range r.length {
		data, err := in.take(r.rowBytes)
		if errors.Is(err, io.EOF) {
			return fault.Damaged(fmt.Sprintf("row %d of the array", row+1), err)
		}
		if err != nil {
			return err
		}
		for i, f := range r.fields {
			r.put(i, f.decode(data[f.offset:f.offset+f.size]))
		}
		if err := r.addRow(int(row+1), 1); err != nil {
			return err
		}
	}
	return nil
}

// readByColumn reads an array in Fortran order, a band of rows at a time.
func (r *npyReader) readByColumn(data *io.SectionReader) error {
	total, size := r.length, int64(r.fields[0].size)
	if total > data.Size()/int64(r.rowBytes) {
		return fault.Damaged("the array", io.ErrUnexpectedEOF)
	}
	r.job.progress.start(total)
	height := min(tableRows, total, int64(maxRowBytes/r.rowBytes))
	band := make([]byte, height*int64(r.rowBytes))
	for first := int64(0); first < total; first += height {
		rows := min(height, total-first)
		for i := range int64(len(r.fields)) {
			if _, err := data.ReadAt(band[i*rows*size:][:rows*size], (i*total+first)*size); err != nil {
				return fault.Damaged("the array", err)
			}
		}
		r.job.progress.add(int(rows))
		for row := range rows {
			for i, f := range r.fields {
				r.put(i, f.decode(band[(int64(i)*rows+row)*size:][:size]))
			}
			if err := r.addRow(int(first+row+1), 1); err != nil {
				return err
			}
		}
	}
	return nil
}
