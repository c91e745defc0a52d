package tableio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const npyMagic = "\x93NUMPY"

// An npyHeader describes an array as a table.
type npyHeader struct {
	length   int64
	fields   []npyField
	rowBytes int
	byColumn bool
}

type npyField struct {
	name         string
	offset, size int
	kind         kind
	decode       func([]byte) value
}

// The header is a Python dictionary, of which NumPy writes only these forms.
var (
	npyShape   = regexp.MustCompile(`'shape':\s*\(([\d\s,L]*)\)`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*True`)
	npyPlain   = regexp.MustCompile(`'descr':\s*'([^']*)'`)
	npyRecords = regexp.MustCompile(`'descr':\s*\[`)
	npyMember  = regexp.MustCompile(`^\s*\(u?(?:'([^']*)'|"([^"]*)"),\s*'([^']*)'\),?`)
	npyType    = regexp.MustCompile(`^([<>|=]?)([a-zA-Z])(\d{0,9})(?:\[(\w+)\])?$`)
)

func readNPYHeader(r io.Reader) (*npyHeader, error) {
	text, err := readNPYText(r)
	if err != nil {
		return nil, damaged("the npy header", err)
	}
	shape, err := parseShape(text)
	if err != nil {
		return nil, err
	}
	h := &npyHeader{length: shape[0]}
	plain, records := npyPlain.FindStringSubmatch(text), npyRecords.FindStringIndex(text)
	switch {
	case records != nil && len(shape) == 1:
		err = h.addMembers(text[records[1]:])
	case plain != nil && len(shape) == 1:
		err = h.addColumns(plain[1], 1)
	case plain != nil && len(shape) == 2:
		h.byColumn = npyFortran.MatchString(text)
		err = h.addColumns(plain[1], shape[1])
	default:
		err = fmt.Errorf("an array of shape %v and this type is not a table; reshape it to rows and columns", shape)
	}
	if err == nil && len(h.fields) == 0 {
		err = errors.New("the array has no columns; save one that has some")
	}
	return h, err
}

func readNPYText(r io.Reader) (string, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", err
	}
	version := start[len(npyMagic)]
	if !bytes.HasPrefix(start[:], []byte(npyMagic)) || version < 1 || version > 3 {
		return "", errors.New("it is not of version 1, 2 or 3")
	}
	var length [4]byte // of which version 1 has two
	if _, err := io.ReadFull(r, length[:min(2*version, 4)]); err != nil {
		return "", err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxNameBytes {
		return "", errLongNames
	}
	text := make([]byte, size)
	_, err := io.ReadFull(r, text)
	if version < 3 {
		return latin1(text), err
	}
	return string(text), err
}

func latin1(b []byte) string {
	var text []byte
	for _, c := range b {
		text = utf8.AppendRune(text, rune(c))
	}
	return string(text)
}

func parseShape(header string) (shape []int64, _ error) {
	if match := npyShape.FindStringSubmatch(header); match != nil {
		for size := range strings.FieldsFuncSeq(match[1], func(r rune) bool { return r < '0' || r > '9' }) {
			n, err := strconv.ParseInt(size, 10, 64)
			if err != nil || len(shape) > maxDepth {
				return nil, damaged("the npy header", errors.New("the shape is too large"))
			}
			shape = append(shape, n)
		}
	}
	if shape == nil {
		return nil, errors.New("the array has no rows; save one of one or two dimensions")
	}
	return shape, nil
}

// addMembers reads the list of a structured array's (name, type) pairs.
func (h *npyHeader) addMembers(list string) error {
	for !strings.HasPrefix(strings.TrimSpace(list), "]") {
		match := npyMember.FindStringSubmatch(list)
		if match == nil {
			return errors.New("the array has a nested field; give each field one plain value")
		}
		f, err := fieldOfType(match[3])
		if err != nil {
			return err
		}
		if err := h.addField(match[1]+match[2], f); err != nil {
			return err
		}
		list = list[len(match[0]):]
	}
	return nil
}

// addColumns adds the numbered fields of an array of one type.
func (h *npyHeader) addColumns(dtype string, columns int64) error {
	f, err := fieldOfType(dtype)
	for i := int64(0); i < columns && err == nil; i++ {
		err = h.addField(strconv.FormatInt(i, 10), f)
	}
	return err
}

func (h *npyHeader) addField(name string, f npyField) error {
	f.name, f.offset = name, h.rowBytes
	h.rowBytes += f.size
	switch {
	case h.rowBytes > maxRowBytes:
		return errLongRow
	case len(h.fields) >= maxColumns:
		return errManyColumns
	case f.decode != nil:
		h.fields = append(h.fields, f)
	}
	return nil
}

// fieldOfType returns a field with no decoder for raw bytes, which are padding.
func fieldOfType(dtype string) (f npyField, _ error) {
	if match := npyType.FindStringSubmatch(dtype); match != nil {
		f.size, _ = strconv.Atoi(match[3]) // no digits mean no size
		f.setType(match[2][0], match[1] == ">", match[4])
		if f.size > 0 && (f.decode != nil || match[2] == "V") {
			return f, nil
		}
	}
	return f, fmt.Errorf("the type %.40q cannot be read; convert the array to numbers, booleans, strings or datetime64", dtype)
}
