package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/trialbox/trialbox/internal/scaffold"
	"github.com/trialbox/trialbox/suites"
)

func TestEveryTemplateLoadsOnceCopied(t *testing.T) {
	all, err := scaffold.Templates(suites.FS)
	if err != nil || len(all) == 0 {
		t.Fatalf("got %d templates, %v", len(all), err)
	}
	for _, each := range all {
		dir := t.TempDir()
		if err := (&app{stdout: io.Discard}).initLike(dir, each.Suite+"/"+each.Name); err != nil {
			t.Fatal(err)
		}
		if _, err := loadToLook(t.Context(), dir); err != nil || each.Instruction == "" {
			t.Errorf("%s, described as %q: %v", each.Name, each.Instruction, err)
		}
	}
}

func TestSupportFromAChineseWorkbook(t *testing.T) {
	book := excelize.NewFile()
	for name, rows := range map[string][]string{
		"退款政策": {"退款须知", "七天内可退。"},
		"订单":   {"三月订单", "序号,订单号,金额,状态", "1,D2024001,88,已付款", "2,D2024002,120,已付款"},
		"测试用例": {"编号,客户问题,人设,已知：订单号,参考答案,订单.状态,禁止说,负责人", "1,我要退款,着急,D2024002,120,已退款,内部价；工号,一组", "2,在吗,,,,,,"},
		"旧用例":  {"客户问题,参考答案", "你好,您好"},
	} {
		_, _ = book.NewSheet(name)
		for i, row := range rows {
			cell, _ := excelize.CoordinatesToCellName(1, i+1)
			_ = book.SetSheetRow(name, cell, new(strings.Split(row, ",")))
		}
	}
	dir := t.TempDir()
	file, suite := filepath.Join(dir, "客服 (1).xlsx"), filepath.Join(dir, "support")
	if err := book.SaveAs(file); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := (&app{stdout: &out}).initSupport(t.Context(), suite, scaffold.Sources{Cases: file}); err != nil {
		t.Fatal(err)
	}
	tasks, err := loadToLook(t.Context(), suite)
	if err != nil {
		t.Fatal(err)
	}
	var checks []string
	for _, c := range tasks[0].Checks {
		checks = append(checks, string(c.Settings))
	}
	want := []string{
		`{"in":"data.订单","key":"订单号","updated":[{"状态":"已退款","订单号":"D2024002"}]}`,
		`{"contains":["120"]}`, `{"excludes":["内部价","工号"]}`, `{"except":["data.订单"]}`,
	}
	if diff := cmp.Diff(want, checks); diff != "" {
		written, _ := os.ReadFile(filepath.Join(suite, scaffold.SuiteFile))
		t.Errorf("%s\n%s", diff, written)
	}
	if got := tasks[0].Instruction; !strings.Contains(got, "七天内可退。") || !strings.HasSuffix(got, "客户说：\n我要退款\n") {
		t.Errorf("the instruction is %q", got)
	}
	if first, second := tasks[0].Counterpart, tasks[1].Counterpart; first.Facts["订单号"].Say != "订单号: D2024002" || first.Persona != "着急" || second.HasCharacter() {
		t.Errorf("the customers are %+v and %+v", first, second)
	}
	if !strings.Contains(out.String(), "[旧用例]: ignored") {
		t.Errorf("it said:\n%s", &out)
	}
}
