package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// output returns a reply's items. A call of a tool that the request declares as custom has its arguments as free text.
func (r responses) output(req Request, reply Reply) []object {
	items := []object{}
	if reply.Reasoning != "" {
		items = append(items, object{
			"type": "reasoning", "id": newID("rs", req), "encrypted_content": encrypted,
			"summary": []object{{"type": "summary_text", "text": reply.Reasoning}},
		})
	}
	if reply.Text != "" {
		phase := "final_answer"
		if len(reply.Calls) > 0 {
			phase = "commentary"
		}
		items = append(items, object{
			"type": "message", "id": newID("msg", req), "role": "assistant", "status": "completed", "phase": phase,
			"content": []object{{"type": "output_text", "text": reply.Text, "annotations": []object{}, "logprobs": []object{}}},
		})
	}
	for i, call := range reply.Calls {
		kind, prefix, field := "function_call", "fc", "arguments"
		if slices.ContainsFunc(r.tools(gjson.ParseBytes(req.Body)), func(tool gjson.Result) bool {
			return tool.Get("type").Str == "custom" && tool.Get("name").Str == call.Name
		}) {
			kind, prefix, field = "custom_tool_call", "ctc", "input"
		}
		items = append(items, object{
			"type": kind, "id": fmt.Sprintf("%s_%d", newID(prefix, req), i+1), "status": "completed",
			"call_id": callID(req, i), "name": call.Name, field: call.Arguments,
		})
	}
	return items
}

func (r responses) whole(req Request, reply Reply) object {
	response := object{
		"id": fmt.Sprintf("%s_%d", newID("resp", req), len(reply.Calls)), "object": "response", "created_at": created, "model": req.Model,
		"status": "completed", "error": nil, "incomplete_details": nil, "output": r.output(req, reply), "usage": r.usage(reply.Usage),
		"instructions": nil, "metadata": object{}, "parallel_tool_calls": true, "temperature": 1, "top_p": 1, "tool_choice": "auto", "tools": []object{},
	}
	if reply.Finish != "" && reply.Finish != trajectory.FinishComplete {
		reasons := map[trajectory.Finish]string{trajectory.FinishLength: "max_output_tokens", trajectory.FinishRefused: "content_filter"}
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": cmp.Or(reasons[reply.Finish], string(reply.Finish))}
	}
	return response
}

func (r responses) stream(w io.Writer, req Request, reply Reply) {
	events := responseEvents{w: w}
	end := r.whole(req, reply)
	start := with(end, object{"status": "in_progress", "incomplete_details": nil, "output": []object{}, "usage": nil})
	events.send("created", object{"response": start})
	events.send("in_progress", object{"response": start})
	for i, item := range end["output"].([]object) {
		events.sendItem(i, item)
	}
	switch {
	case reply.Error != "":
		events.send("failed", object{"response": with(start, object{"status": "failed", "error": object{"code": "server_error", "message": reply.Error}})})
	case !reply.Cut:
		events.send(end["status"].(string), object{"response": end})
	}
}

func (responses) usage(u *trajectory.Usage) object {
	if u == nil {
		return nil
	}
	return object{
		"input_tokens": u.Input(), "output_tokens": u.Output, "total_tokens": u.Total(),
		"input_tokens_details":  object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite + u.CacheWriteLong},
		"output_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
}

// responseEvents writes numbered events.
type responseEvents struct {
	w    io.Writer
	sent int
}

func (e *responseEvents) send(kind string, event object) {
	kind = "response." + kind
	fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", kind, encode(with(event, object{"type": kind, "sequence_number": e.sent})))
	e.sent++
}

func (e *responseEvents) sendItem(index int, item object) {
	place := object{"output_index": index, "item_id": item["id"]}
	begin := func(blank object) {
		e.send("output_item.added", object{"output_index": index, "item": with(item, blank)})
	}
	switch item["type"] {
	case "reasoning":
		begin(object{"summary": []object{}, "encrypted_content": nil})
		e.sendPart("reasoning_summary_part", "reasoning_summary_text", with(place, object{"summary_index": 0}), item["summary"].([]object)[0])
	case "message":
		begin(object{"status": "in_progress", "content": []object{}})
		e.sendPart("content_part", "output_text", with(place, object{"content_index": 0, "logprobs": []object{}}), item["content"].([]object)[0])
	case "custom_tool_call":
		begin(object{"status": "in_progress", "input": ""})
		e.sendText("custom_tool_call_input", place, "input", item)
	default:
		begin(object{"status": "in_progress", "arguments": ""})
		e.sendText("function_call_arguments", with(place, object{"name": item["name"]}), "arguments", item)
	}
	e.send("output_item.done", object{"output_index": index, "item": item})
}

func (e *responseEvents) sendPart(kind, textKind string, place, part object) {
	e.send(kind+".added", with(place, object{"part": with(part, object{"text": ""})}))
	e.sendText(textKind, place, "text", part)
	e.send(kind+".done", with(place, object{"part": part}))
}

// sendText sends one of holder's fields in pieces, and then whole.
func (e *responseEvents) sendText(kind string, place object, field string, holder object) {
	for _, piece := range halves(holder[field].(string)) {
		e.send(kind+".delta", with(place, object{"delta": piece}))
	}
	e.send(kind+".done", with(place, object{field: holder[field]}))
}

// with returns a copy of base that has some fields changed.
func with(base, changes object) object {
	changed := maps.Clone(base)
	maps.Copy(changed, changes)
	return changed
}
