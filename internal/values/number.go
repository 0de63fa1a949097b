package values

import (
	"math/big"
	"strconv"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// exact returns a number as the decimal that it prints as, so that 0.1 is a tenth. It returns nil for anything else.
func exact(v ref.Val) *big.Rat {
	switch n := v.(type) {
	case types.Int:
		return big.NewRat(int64(n), 1)
	case types.Uint:
		return new(big.Rat).SetUint64(uint64(n))
	case types.Double:
		x, _ := new(big.Rat).SetString(strconv.FormatFloat(float64(n), 'g', -1, 64))
		return x
	}
	return nil
}

// number returns an int if x is whole, so that it can index a list.
func number(x *big.Rat) ref.Val {
	switch {
	case !x.IsInt():
		nearest, _ := x.Float64()
		return types.Double(nearest)
	case x.Num().IsInt64():
		return types.Int(x.Num().Int64())
	}
	return types.NewErr("a number has more than 18 digits")
}

// truncate drops the fraction.
func truncate(x *big.Rat) *big.Int { return new(big.Int).Quo(x.Num(), x.Denom()) }

// calculate is CEL's arithmetic, but exact and with one sort of number.
func calculate(operator string, left, right ref.Val) ref.Val {
	x, y := exact(left), exact(right)
	if x == nil || y == nil {
		return calculateOthers(operator, left, right)
	}
	switch {
	case operator == operators.Add:
		return number(x.Add(x, y))
	case operator == operators.Subtract:
		return number(x.Sub(x, y))
	case operator == operators.Multiply:
		return number(x.Mul(x, y))
	case y.Sign() == 0:
		return types.NewErr("division by zero")
	case operator == operators.Divide:
		return number(x.Quo(x, y))
	}
	times := new(big.Rat).SetInt(truncate(new(big.Rat).Quo(x, y)))
	return number(x.Sub(x, y.Mul(y, times)))
}

// calculateOthers is for text, lists and times.
func calculateOthers(operator string, left, right ref.Val) ref.Val {
	var result ref.Val
	if adder, ok := left.(traits.Adder); ok && operator == operators.Add {
		result = adder.Add(right)
	} else if subtractor, ok := left.(traits.Subtractor); ok && operator == operators.Subtract {
		result = subtractor.Subtract(right)
	}
	if result == nil || types.IsError(result) {
		return types.NewErr("there is no %s %s %s", left.Type().TypeName(), operator[1:2], right.Type().TypeName())
	}
	return result
}

// money writes two decimals, and rounds halves away from zero.
func money(v ref.Val) ref.Val {
	x := exact(v)
	if x == nil {
		return types.NewErr("money takes a number")
	}
	return types.String(x.FloatString(2))
}

func round(v, places ref.Val) ref.Val {
	const mostPlaces = 15
	x := exact(v)
	n, whole := places.(types.Int)
	if x == nil || !whole || n < 0 || n > mostPlaces {
		return types.NewErr("round takes a number, and from 0 to %d places", mostPlaces)
	}
	x.SetString(x.FloatString(int(n)))
	return number(x)
}

func sum(v ref.Val) ref.Val {
	list, ok := v.(traits.Lister)
	total := new(big.Rat)
	if ok {
		for items := list.Iterator(); ok && items.HasNext() == types.True; {
			x := exact(items.Next())
			if ok = x != nil; ok {
				total.Add(total, x)
			}
		}
	}
	if !ok {
		return types.NewErr("sum takes a list of numbers")
	}
	return number(total)
}
