package api

import "maps"

func (x *exchange) checkRefusals(conditions []condition, subject row) error {
	variables := x.scope(subject)
	for _, c := range conditions {
		holds, err := c.If.holds(variables)
		if err != nil {
			return err
		}
		if holds {
			message, err := c.Message.eval(variables)
			if err != nil {
				return err
			}
			return refusal{c.Status, text(message)}
		}
	}
	return nil
}

// assign returns a row with fields set in turn. Expressions see it so far under a name.
func (x *exchange) assign(r row, name string, set []assignment, variables scope) (row, error) {
	for _, a := range set {
		variables[name] = r
		value, err := a.Value.eval(variables)
		if err != nil {
			return nil, err
		}
		r = maps.Clone(r)
		r[a.Field] = value
	}
	return r, nil
}

func (x *exchange) apply(e effect, subject row) error {
	c, variables := x.server.Collections[e.Collection], x.scope(subject)
	targets := x.store.Rows[c.Name]
	if e.Action == create {
		targets = rows{x.store.named(c, c.withDefaults(nil))}
	}
	for _, target := range targets {
		if variables["it"] = target; e.Where != nil {
			if holds, err := e.Where.holds(variables); err != nil {
				return err
			} else if !holds {
				continue
			}
		}
		target, err := x.assign(target, "it", e.Set, variables)
		switch {
		case err != nil:
			return err
		case e.Action == create:
			return x.add(c, target)
		case e.Action == update:
			x.store.put(c, target)
		default:
			x.store.remove(c, target[c.Key])
		}
	}
	return nil
}
