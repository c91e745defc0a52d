package tableio

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/accrete/internal/fault"
)

// A numberStyle says what a stored number stands for. Only its format tells a
// date from an amount.
type numberStyle uint8

const (
	plainStyle numberStyle = iota
	dateStyle
	clockStyle
)

// builtInStyle follows ECMA-376 part 1, 18.8.30, with its East Asian formats.
func builtInStyle(id string) numberStyle {
	switch n, _ := strconv.Atoi(id); {
	case n >= 18 && n <= 21, n == 32, n == 33, n == 45, n == 47:
		return clockStyle
	case n >= 14 && n <= 22, n >= 27 && n <= 36, n >= 50 && n <= 58:
		return dateStyle
	}
	return plainStyle
}

var (
	elapsedCode = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	literalCode = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general`)
)

func styleOfCode(code string) numberStyle {
	code = strings.ToLower(code)
	switch fields := literalCode.ReplaceAllString(code, ""); {
	case elapsedCode.MatchString(code):
		return plainStyle
	case strings.ContainsAny(fields, "yd"):
		return dateStyle
	case strings.ContainsAny(fields, "hs"):
		return clockStyle
	case strings.Contains(fields, "m"):
		return dateStyle
	}
	return plainStyle
}

// cellValue reads the text of a cell, given its t and s attributes.
func (b *workbook) cellValue(text, typ, style string) (value, error) {
	switch {
	case text == "":
		return value{}, nil
	case typ == "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return value{}, fault.Damaged("the workbook", err)
		}
		text, err = b.sharedString(i)
		return textValue(text), err
	case typ == "b":
		return boolValue(text == "1" || text == "true"), nil
	case typ == "d":
		return isoValue(text), nil
	case typ != "" && typ != "n":
		return textValue(text), nil
	}
	v, ok := parseValue(text)
	if !ok {
		return textValue(text), nil
	}
	if i, _ := strconv.Atoi(style); v.kind == numberKind && i >= 0 && i < len(b.styles) {
		return b.styled(v.number, b.styles[i]), nil
	}
	return v, nil
}

func isoValue(text string) value {
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return timeValue(t)
		}
	}
	return textValue(text)
}

// styled turns a count of days into a time, to the millisecond as Excel does.
func (b *workbook) styled(days float64, style numberStyle) value {
	const (
		year10000      = 2958466
		unixFrom1900   = 25569
		unixFrom1904   = 24107
		falseLeapDay   = 60 // Excel counts 29 February 1900
		millisecondsIn = 24 * 60 * 60 * 1000
	)
	if style == plainStyle || math.Abs(days) >= year10000 {
		return numberValue(days)
	}
	if style == clockStyle && days >= 0 && days < 1 {
		return clockValue(time.Duration(math.Round(days*millisecondsIn)) * time.Millisecond)
	}
	epoch := int64(unixFrom1900)
	if b.date1904 {
		epoch = unixFrom1904
	} else if days > 0 && days < falseLeapDay {
		epoch--
	}
	return instantValue(int64(math.Round(days*millisecondsIn))-epoch*millisecondsIn, time.Millisecond)
}
