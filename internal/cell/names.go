package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A NameIndex finds columns as a model does: by the closest spelling that there is.
type NameIndex [len(NameForms)]map[string]int

// NameForms lists the forms in which column names are compared, strictest first.
var NameForms = [...]func(string) string{func(name string) string { return name }, FoldName, NameKey}

// NewNameIndex returns an index of no names.
func NewNameIndex() NameIndex { return NameIndex{{}, {}, {}} }

// Add records the place of a column.
func (n NameIndex) Add(name string, column int) {
	for form := range n {
		if _, taken := n.In(form, name); !taken || form == 0 {
			n[form][NameForms[form](name)] = column
		}
	}
}

// In returns the place of the first column that has this name in one of [NameForms].
func (n NameIndex) In(form int, name string) (column int, ok bool) {
	column, ok = n[form][NameForms[form](name)]
	return column, ok
}

// Exact returns the place of the column with just this name.
func (n NameIndex) Exact(name string) (column int, ok bool) {
	column, ok = n[0][name]
	return column, ok
}

// Find returns the place of the column that the name stands for.
func (n NameIndex) Find(name string) (column int, ok bool) {
	for form := 0; form < len(n) && !ok; form++ {
		column, ok = n.In(form, name)
	}
	return column, ok
}

// FoldName returns a name without its case and padding. Saved hashes depend on it.
func FoldName(name string) string {
	if AllDigits(name) {
		return name
	}
	return strings.ToLower(Composed(Trim(name)))
}

// AllDigits reports whether s has nothing but 0 to 9.
func AllDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

// NameKey is [Fold] without what divides the words of a column's name, so that Monthly Spend,
// monthly_spend and monthlySpend are one. It tells x1_2 from x12, and t-1 from t1.
func NameKey(name string) string {
	const dividers = " _-."
	name = Fold(name)
	if !strings.ContainsAny(name, dividers) {
		return name
	}
	key := make([]byte, 0, len(name))
	for {
		at := strings.IndexAny(name, dividers)
		if at < 0 {
			return string(append(key, name...))
		}
		key = append(key, name[:at]...)
		rest := strings.TrimLeft(name[at:], dividers)
		gap := name[at : len(name)-len(rest)]
		switch {
		case len(key) == 0, rest == "", isDigit(rest[0]) && strings.HasSuffix(gap, "-"):
			key = append(key, gap...)
		case isDigit(rest[0]) && isDigit(key[len(key)-1]):
			key = append(key, '_')
		}
		name = rest
	}
}

// Spaced returns a category with spaces between its words, as pro_plus and pro-plus stand for
// pro plus. A hyphen beside a digit may be a sign or a range, and stays.
func Spaced(name string) string {
	var spaced []byte // nil until it differs
	for i := range len(name) {
		if name[i] != '_' && name[i] != '-' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(name[:i])
		after, _ := utf8.DecodeRuneInString(name[i+1:])
		inWord := func(r rune) bool { return unicode.IsLetter(r) || name[i] == '_' && unicode.IsDigit(r) }
		if inWord(before) && inWord(after) {
			if spaced == nil {
				spaced = []byte(name)
			}
			spaced[i] = ' '
		}
	}
	if spaced == nil {
		return name
	}
	return string(spaced)
}

// SameName reports whether two names may stand for one column.
func SameName(a, b string) bool { return a == b || NameKey(a) == NameKey(b) }

// Fold is [Plain] without case.
func Fold(s string) string {
	if printableASCII(s) {
		return strings.ToLower(Plain(s))
	}
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, Plain(s))
}

// Plain returns s without the accidents of typing: padding, doubled spaces, invisible
// characters, a final full stop, and special forms such as fullwidth letters (Unicode's NFKC).
func Plain(s string) string {
	if !printableASCII(s) || strings.Contains(s, "  ") {
		const invisible = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
		s = strings.Map(func(r rune) rune {
			if strings.ContainsRune(invisible, r) {
				return -1
			}
			return r
		}, s)
		s = strings.Join(strings.Fields(norm.NFKC.String(s)), " ")
	}
	s = Trim(s)
	for _, stop := range [...]string{".", "。"} {
		if rest, ok := strings.CutSuffix(s, stop); ok && rest != "" && !strings.HasSuffix(rest, stop) {
			return Trim(rest)
		}
	}
	return s
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Truth reads every usual spelling of a boolean: true, yes, t, y, 1 and their opposites.
// The caller must have reason to expect one, as most of these mean other things too.
func Truth(s string) (value, ok bool) {
	if value, ok = Bool(s); ok || len(s) > len("ｆａｌｓｅ。") {
		return value, ok
	}
	switch s = Plain(s); s {
	case "t", "T", "y", "Y", "1", "1.0":
		return true, true
	case "f", "F", "n", "N", "0", "0.0":
		return false, true
	}
	return Bool(s)
}

// AppendKey appends the form in which names are compared by value: 1 and 1.0 are one
// name, and so are TRUE and true, and both encodings of é.
func AppendKey(dst []byte, name string) []byte {
	if v, ok := NameNumber(name); ok {
		return AppendNumber(dst, v)
	}
	if strings.EqualFold(name, "true") || strings.EqualFold(name, "false") {
		return strconv.AppendBool(dst, len(name) == len("true"))
	}
	return append(dst, Composed(name)...)
}

// NameNumber returns the value of a name that is a plain, short number.
func NameNumber(name string) (float64, bool) {
	// Longer numbers may differ in digits that a float64 drops.
	const longestNumber = 15
	short := name != "" && len(name) <= longestNumber
	if short && isDigit(name[len(name)-1]) && strings.IndexByte("0123456789+-.", name[0]) >= 0 {
		if v, _, ok := Number(name, false); ok && !math.IsInf(v, 0) && !strings.ContainsAny(name, "eE ") {
			return v + 0, true // adding zero turns -0 into 0
		}
	}
	return 0, false
}

// HashFolded is FNV-1a over the plain characters in lower case, and without separators if s is a name.
// Model files store it, so it must never change.
func HashFolded(s string, isName bool) uint64 {
	hash := uint64(14695981039346656037)
	if AllDigits(s) { // as the names of a wide table's entries are, whose time this halves
		for i := range len(s) {
			hash = (hash ^ uint64(s[i])) * 1099511628211
		}
		return Mix(hash)
	}
	for _, r := range Plain(s) {
		if !isName || !unicode.IsSpace(r) && r != '_' && r != '-' && r != '.' {
			hash = (hash ^ uint64(unicode.ToLower(r))) * 1099511628211
		}
	}
	return Mix(hash)
}
