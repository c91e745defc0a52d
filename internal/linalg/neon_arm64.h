// Vector instructions on two float64 that Go's assembler lacks. Operands are register
// numbers, in Go's order: the destination is last.

#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

// Vd = Vn + Vm
#define FADD_2D(m, n, d) ENCODE(0x4e60d400, m, n, d)

// Fd = Vn[0] + Vn[1]
#define FADDP_2D(n, d) ENCODE(0x7e70d800, 0, n, d)

// Vd = Vn·Fm
#define FMUL_BY(m, n, d) ENCODE(0x4fc09000, m, n, d)

// Vd += Vn·Fm, rounded once
#define FMLA_BY(m, n, d) ENCODE(0x4fc01000, m, n, d)

// Vd -= Vn·Fm, rounded once
#define FMLS_BY(m, n, d) ENCODE(0x4fc05000, m, n, d)

// FOUR applies one of the last three to four registers in a row, from Vn and from Vd.
#define FOUR(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1); OP(m, n+2, d+2); OP(m, n+3, d+3)
