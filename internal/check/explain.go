package check

import (
	"cmp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"github.com/trialbox/trialbox/internal/plain"
)

// explain lists the values that made an expression false, as in `size(calls) = 15`.
func explain(tree *ast.AST, state interpreter.EvalState) string {
	var found []string
	for _, operand := range causes(tree.Expr(), state) {
		value, evaluated := state.Value(operand.ID())
		source, err := cel.ExprToString(operand, tree.SourceInfo())
		if !evaluated || value == nil || err != nil || isConstant(tree, operand) {
			continue
		}
		if fact := source + " = " + showValue(value); !slices.Contains(found, fact) {
			found = append(found, fact)
		}
	}
	return cmp.Or(plain.Line(strings.Join(found, ", "), 2*lineWidth), "it false")
}

// causes returns the operands that decided a condition.
func causes(condition ast.Expr, state interpreter.EvalState) []ast.Expr {
	outcome, _ := state.Value(condition.ID())
	switch condition.Kind() {
	case ast.ComprehensionKind:
		// all and exists stop at the item that settles them, so its values are the last that were kept.
		loop := condition.AsComprehension()
		step := loop.LoopStep().AsCall()
		if name := step.FunctionName(); name == operators.LogicalAnd && outcome == types.False || name == operators.LogicalOr && outcome == types.True {
			return causes(step.Args()[1], state)
		}
		return []ast.Expr{loop.IterRange()}
	case ast.CallKind:
		call := condition.AsCall()
		switch name := call.FunctionName(); {
		case name == operators.LogicalNot:
			return causes(call.Args()[0], state)
		case name == operators.LogicalAnd || name == operators.LogicalOr:
			var deciding []ast.Expr
			for _, side := range call.Args() {
				if value, _ := state.Value(side.ID()); value == outcome {
					deciding = append(deciding, causes(side, state)...)
				}
			}
			return deciding
		case call.IsMemberFunction():
			return append([]ast.Expr{call.Target()}, call.Args()...)
		case name != operators.Index:
			return call.Args()
		}
	}
	return []ast.Expr{condition}
}

func isConstant(tree *ast.AST, expr ast.Expr) bool {
	return len(ast.MatchDescendants(ast.NavigateExpr(tree, expr), ast.KindMatcher(ast.IdentKind))) == 0
}

// showValue is brief: it gives a call as its name, and a change as its path.
func showValue(value ref.Val) string {
	switch native := value.Value().(type) {
	case call:
		return plain.Line(native.Name, valueWidth)
	case change:
		return plain.Line(native.Path, valueWidth)
	case string:
		return Quote(native)
	}
	list, ok := value.(traits.Lister)
	if !ok {
		return plain.Line(types.Format(value), valueWidth)
	}
	var items []string
	for each := list.Iterator(); each.HasNext() == types.True && len(items) < lineWidth; {
		items = append(items, showValue(each.Next()))
	}
	return plain.Line("["+strings.Join(items, ", ")+"]", lineWidth)
}
