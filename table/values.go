package table

import (
	"cmp"
	"database/sql/driver"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/accrete/internal/cell"
)

const (
	maxDepth = 64      // as in JSON; a value that holds itself soon reaches it
	maxExact = 1 << 53 // a float64 holds every integer up to it
)

var (
	timeType = reflect.TypeFor[time.Time]()

	errDeep = fmt.Errorf("it is nested more than %d deep, or holds itself; leave it out with the tag "+leaveOut, maxDepth)
)

const leaveOut = "`accrete:\"-\"`"

// A layout is what [Of] needs to know of a type, and is worked out once.
type layout struct {
	isTime, isDuration, isValuer, isMarshaler bool

	fields []structField
}

type structField struct {
	index       []int
	name        string
	categorical bool
}

var layouts sync.Map // by reflect.Type

func layoutOf(t reflect.Type) *layout {
	if l, known := layouts.Load(t); known {
		return l.(*layout)
	}
	l := &layout{
		isTime:      t.Kind() == reflect.Struct && t.ConvertibleTo(timeType),
		isDuration:  t == reflect.TypeFor[time.Duration](),
		isValuer:    reflect.PointerTo(t).Implements(reflect.TypeFor[driver.Valuer]()),
		isMarshaler: reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()),
	}
	if t.Kind() == reflect.Struct {
		l.fields = fieldsOf(t)
	}
	layouts.Store(t, l)
	return l
}

// fieldsOf lists the exported ones, with those of an embedded struct in its place unless a tag names it.
func fieldsOf(t reflect.Type) (fields []structField) {
	var closed []int // an embedded struct whose fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		if closed != nil && len(f.Index) > len(closed) && slices.Equal(f.Index[:len(closed)], closed) {
			continue
		}
		tag, tagged := f.Tag.Lookup("accrete")
		name, options, _ := strings.Cut(tag, ",")
		if name == "" {
			name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
		}
		if name == "-" && tagged && !strings.HasPrefix(tag, "-") { // it is only JSON that leaves it out
			name = f.Name
		}
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if f.Anonymous && name == "" && inner.Kind() == reflect.Struct && !inner.ConvertibleTo(timeType) {
			continue
		}
		if closed = f.Index; f.IsExported() && name != "-" {
			categorical := slices.Contains(strings.Split(options, ","), "categorical")
			fields = append(fields, structField{f.Index, cmp.Or(name, f.Name), categorical})
		}
	}
	return fields
}

func (b *builder) addRow(v reflect.Value) error {
	for depth := 0; (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && depth < maxDepth; depth++ {
		v = v.Elem()
	}
	switch b.next = 0; {
	case !v.IsValid():
		return errors.New("it is nil; give a struct or a map")
	case v.Type() == reflect.TypeFor[Table]():
		return errors.New("it is a table already; give a struct or a map")
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		b.columns = slices.Grow(b.columns, max(0, v.Len()-len(b.columns)))
		return b.addMap(v, place{})
	case v.Kind() != reflect.Struct:
		return fmt.Errorf("it is a %s; give a struct, or a map whose keys are strings, and spread a slice (rows...)",
			v.Type())
	}
	fields := layoutOf(v.Type()).fields
	if fields == nil {
		return fmt.Errorf("%s has no exported fields; start their names with capitals", v.Type())
	}
	b.columns = slices.Grow(b.columns, max(0, len(fields)-len(b.columns)))
	return b.addFields(v, fields, place{})
}

func (b *builder) addFields(v reflect.Value, fields []structField, at place) error {
	for _, f := range fields {
		inner := at.inner(f.name)
		inner.categorical = inner.categorical || f.categorical
		value, _ := v.FieldByIndexErr(f.index) // which is blank under an embedded nil
		if err := b.add(value, inner); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addMap(v reflect.Value, at place) error {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for key, value := range v.Seq2() {
		entries = append(entries, entry{key.String(), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for _, e := range entries {
		if err := b.add(e.value, at.inner(e.key)); err != nil {
			return err
		}
	}
	return nil
}

// add stores a value, or each of its parts.
func (b *builder) add(v reflect.Value, at place) error {
	switch kind := v.Kind(); {
	case at.depth > maxDepth:
		return at.fault(errDeep)
	case kind == reflect.Invalid:
		return b.put(at, nil)
	case kind == reflect.Pointer && v.IsNil() && isNested(v.Type().Elem()):
		return nil
	case kind == reflect.Pointer || kind == reflect.Interface:
		at.depth++
		return b.add(v.Elem(), at)
	case kind != reflect.Struct && v.Type().PkgPath() == "": // it has no methods
		return b.addByKind(v, at)
	}
	switch l := layoutOf(v.Type()); {
	case l.isTime:
		moment, _ := reflect.TypeAssert[time.Time](v.Convert(timeType))
		if moment.IsZero() {
			return b.put(at, nil)
		}
		return b.put(at, &Column{Times: []time.Time{moment}})
	case l.isDuration:
		return b.putNumber(at, time.Duration(v.Int()).Seconds())
	case l.isValuer:
		value, err := pointerTo(v).(driver.Valuer).Value()
		if at.depth++; err != nil {
			return at.fault(err)
		}
		return b.add(reflect.ValueOf(value), at)
	case l.isMarshaler:
		text, err := pointerTo(v).(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return at.fault(err)
		}
		return b.putText(at, string(text))
	case l.fields != nil:
		return b.addFields(v, l.fields, at)
	}
	return b.addByKind(v, at)
}

// isNested reports a struct that is several columns, rather than one.
func isNested(t reflect.Type) bool {
	l := layoutOf(t)
	return l.fields != nil && !l.isValuer && !l.isMarshaler
}

// pointerTo returns v with all its methods.
func pointerTo(v reflect.Value) any {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.Interface()
}

func (b *builder) addByKind(v reflect.Value, at place) error {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return b.putText(at, v.String())
	case kind == reflect.Bool:
		return b.putText(at, strconv.FormatBool(v.Bool()))
	case kind == reflect.Float64:
		return b.putNumber(at, v.Float())
	case kind == reflect.Float32:
		return b.putNumber(at, cell.Widen(float32(v.Float())))
	case v.CanInt() && (v.Int() < -maxExact || v.Int() > maxExact):
		return b.putText(at, strconv.FormatInt(v.Int(), 10))
	case v.CanInt():
		return b.putNumber(at, float64(v.Int()))
	case v.CanUint() && v.Uint() > maxExact:
		return b.putText(at, strconv.FormatUint(v.Uint(), 10))
	case v.CanUint():
		return b.putNumber(at, float64(v.Uint()))
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return b.addMap(v, at)
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return b.putText(at, cell.FormatBytes(v.Bytes()))
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			if err := b.add(v.Index(i), at.inner(strconv.Itoa(i))); err != nil {
				return err
			}
		}
		return nil
	}
	return at.fault(fmt.Errorf("a %s cannot be a cell; use a number, a string, a bool or a time, "+
		"or leave it out with the tag %s", v.Type(), leaveOut))
}

func (b *builder) putNumber(at place, v float64) error {
	if math.IsNaN(v) {
		return b.put(at, nil)
	}
	return b.put(at, &Column{Numbers: []float64{v}})
}

func (b *builder) putText(at place, text string) error {
	if text == "" {
		return b.put(at, nil)
	}
	return b.put(at, &Column{Text: []string{text}})
}

// put stores the one cell of value, which is nil for a blank.
func (b *builder) put(at place, value *Column) error {
	c, err := b.column(at)
	if err == nil && value != nil {
		c.set(b.row, value)
	}
	return err
}
