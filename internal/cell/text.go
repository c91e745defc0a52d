// Package cell reads single cells as people write them: blanks, numbers,
// booleans, times and words. Nothing here allocates for an ordinary cell.
package cell

import (
	"encoding/hex"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Trim removes the space around s.
func Trim(s string) string {
	if s == "" || s[0] > ' ' && s[0] < utf8.RuneSelf && s[len(s)-1] > ' ' && s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimSpace(s)
}

// Blank reports whether the trimmed cell s stands for no value. Case matters,
// because "Na" is sodium and "None" is often a real category.
func Blank(s string) bool {
	switch s {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "Null", `\N`, "NaT":
		return true
	}
	return NotANumber(s)
}

// NotANumber reports whether s spells NaN, the blank that arithmetic leaves.
func NotANumber(s string) bool {
	return s == "NaN" || s == "nan" || s == "NAN" || s == "-nan"
}

// Bool reads true, false, yes or no, in any case.
func Bool(s string) (value, ok bool) {
	switch {
	case s == "" || s[0]|0x20 != 't' && s[0]|0x20 != 'y' && s[0]|0x20 != 'f' && s[0]|0x20 != 'n':
	case strings.EqualFold(s, "true"), strings.EqualFold(s, "yes"):
		return true, true
	case strings.EqualFold(s, "false"), strings.EqualFold(s, "no"):
		return false, true
	}
	return false, false
}

// Composed returns s with accents joined to their letters (Unicode's form NFC).
// Some systems store them apart, which looks the same.
func Composed(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(s)
		}
	}
	return s
}

// Hashes are FNV-1a. Saved models depend on them, so they never change.
const (
	hashStart = 14695981039346656037
	hashPrime = 1099511628211
)

// Hash returns a well-mixed hash of s that is the same on every machine.
func Hash(s string) uint64 {
	h := uint64(hashStart)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * hashPrime
	}
	return Mix(h)
}

// Mix scatters the bits of h, with SplitMix64's finaliser.
func Mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// Words yields a hash of each word in s, ignoring case. In scripts written
// without spaces, each character is a word.
func Words(s string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		h := uint64(hashStart)
		flush := func() bool {
			word := h
			h = hashStart
			return word == hashStart || yield(Mix(word))
		}
		for _, r := range Composed(s) {
			inWord, alone := partOfWord(r)
			if (alone || !inWord) && !flush() {
				return
			}
			if inWord {
				h = (h ^ uint64(unicode.ToLower(r))) * hashPrime
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

// SplitWords yields the words that [Words] hashes, in lower case.
func SplitWords(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []rune
		flush := func() bool {
			whole := string(word)
			word = word[:0]
			return whole == "" || yield(whole)
		}
		for _, r := range Composed(s) {
			inWord, alone := partOfWord(r)
			if (alone || !inWord) && !flush() {
				return
			}
			if inWord {
				word = append(word, unicode.ToLower(r))
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

func partOfWord(r rune) (inWord, alone bool) {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r)), false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r),
		r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// FormatBytes returns b as text, in hexadecimal if it is not UTF-8.
func FormatBytes(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	return hex.EncodeToString(b)
}
