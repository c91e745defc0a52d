package tableio

import (
	"bufio"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// checkPages refuses the sizes that the library would allocate unseen.
func checkPages(data *io.SectionReader, file *format.FileMetaData) error {
	buffered := bufio.NewReaderSize(nil, 512)
	for _, group := range file.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			start := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			if err := checkChunk(io.NewSectionReader(data, start, chunk.TotalCompressedSize), buffered); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkChunk(chunk *io.SectionReader, buffered *bufio.Reader) error {
	for at := int64(0); at < chunk.Size(); {
		page := io.NewSectionReader(chunk, at, chunk.Size()-at)
		buffered.Reset(page)
		var header format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil {
			return damaged("the Parquet file", err)
		}
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if max(header.UncompressedPageSize, header.CompressedPageSize) > maxPageBytes || values > maxPageBytes/8 {
			return fmt.Errorf("a page is larger than the limit of %d MiB; write the file with smaller pages", maxPageBytes>>20)
		}
		read, _ := page.Seek(0, io.SeekCurrent) // cannot fail
		at += read - int64(buffered.Buffered()) + int64(max(header.CompressedPageSize, 0))
	}
	return nil
}
