package cell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Unit is what a number is counted in. A number of it is number*size + zero of its kind's base.
type Unit struct {
	Name       string
	kind       string
	size, zero float64
}

// Convert returns v, which is in u, in another unit, if that measures the same thing.
func (u *Unit) Convert(v float64, to *Unit) (float64, bool) {
	if u.kind != to.kind || u.size == to.size && u.zero == to.zero {
		return v, u.kind == to.kind
	}
	return (v*u.size + u.zero - to.zero) / to.size, true
}

// units holds each spelling in lower case, unless its case tells it from something else.
var units = func() map[string]*Unit {
	all := map[string]*Unit{}
	add := func(kind string, zero float64, sizes map[string]float64) {
		for names, size := range sizes {
			for name := range strings.FieldsSeq(names) {
				all[name] = &Unit{name, kind, size, zero}
			}
		}
	}
	const day = 86400
	for kind, sizes := range map[string]map[string]float64{
		"mass": {
			"µg μg ug mcg": 1e-6, "mg": 1e-3, "g gram grams": 1, "kg kgs kilo kilos kilogram kilograms": 1e3,
			"t tonne tonnes": 1e6, "oz ounce ounces": 28.349523125, "lb lbs pound pounds": 453.59237,
		},
		"length": {
			"nm": 1e-6, "µm μm um": 1e-3, "mm": 1, "cm": 10, "m metre metres meter meters": 1e3, "km kms": 1e6,
			"in inch inches": 25.4, "ft foot feet": 304.8, "yd yard yards": 914.4, "mi mile miles": 1609344,
		},
		"area": {"m² m2 sqm": 1, "km² km2": 1e6, "ha": 1e4, "ft² sqft": 0.09290304, "acre acres": 4046.8564224},
		"volume": {
			"ml cc cm³": 1, "cl": 10, "dl": 100, "l L litre litres liter liters": 1e3, "m³ m3": 1e6,
		},
		"duration": {
			"ns": 1e-9, "µs μs": 1e-6, "ms": 1e-3, "s sec secs second seconds": 1, "min mins minute minutes": 60,
			"h hr hrs hour hours": 3600, "day days": day, "wk week weeks": 7 * day,
			"mo month months": 365.25 / 12 * day, "yr yrs year years": 365.25 * day,
		},
		"speed":     {"km/h kmh kph": 1, "m/s": 3.6, "mph": 1.609344, "kn knots": 1.852},
		"power":     {"mW": 1e-3, "W watt watts": 1, "kw": 1e3, "MW": 1e6, "gw": 1e9},
		"energy":    {"J": 1, "kj": 1e3, "MJ": 1e6, "kcal": 4184, "wh": 3600, "kwh": 3.6e6, "MWh": 3.6e9},
		"voltage":   {"mV": 1e-3, "V volt volts": 1, "kv": 1e3},
		"current":   {"mA": 1e-3, "A amp amps": 1},
		"pressure":  {"Pa": 1, "hpa mbar": 100, "kpa": 1e3, "MPa": 1e6, "bar": 1e5, "psi": 6894.757293, "mmhg": 133.322387},
		"frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
		"data": {
			"byte bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
			"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
		},
		"data rate":   {"bps": 1, "kbps": 1e3, "mbps": 1e6, "gbps": 1e9},
		"count":       {"pc pcs piece pieces unit units item items": 1},
		"temperature": {"°c ºc ℃ degc": 1},
	} {
		add(kind, 0, sizes)
	}
	add("temperature", -32/1.8, map[string]float64{"°f ºf ℉ degf": 1 / 1.8})
	for name := range strings.FieldsSeq("° deg db dbm rpm bpm ppm ppb hp bhp mpg kmpl km/l mah px lux cal gal Nm " +
		"mg/l mg/dl g/dl mmol/l µg/m³ kg/m² kg/m2 usd eur gbp chf jpy cny inr cad aud sek nok dkk pln czk brl kr zł") {
		add(name, 0, map[string]float64{name: 1})
	}
	return all
}()

// UnitNamed returns the unit that name spells, or nil.
func UnitNamed(name string) *Unit {
	if u := units[name]; u != nil || len(name) == 1 {
		return u
	}
	return units[strings.ToLower(name)]
}

// Amount is [Number] for a cell that may end in a unit, as 28.2 kg does. The unit is nil if it does not.
func Amount(s string, comma bool) (v float64, mark Mark, unit *Unit, ok bool) {
	const longest = 40
	if v, mark, ok = Number(s, comma); ok || len(s) > longest || s != "" && isLetter(s[0]) {
		return v, mark, nil, ok
	}
	s = narrow(s)
	at := strings.IndexFunc(s, func(r rune) bool { return unicode.IsLetter(r) || r == '°' || r == '℃' || r == '℉' })
	if at <= 0 {
		return 0, NoMark, nil, false
	}
	digits, name := Trim(s[:at]), strings.TrimSuffix(s[at:], ".")
	// The likes of 12A are more often codes than amounts.
	if first, size := utf8.DecodeRuneInString(name); len(digits) == at && size == len(name) && unicode.IsUpper(first) {
		return 0, NoMark, nil, false
	}
	if unit = UnitNamed(name); unit == nil {
		return 0, NoMark, nil, false
	}
	v, mark, ok = Number(digits, comma)
	return v, mark, unit, ok
}
