# Prints, for each signed contract, whether it was moved whole into the folder of its year.

# filed YEAR FILE TITLE SIGNED ENDS
filed() {
  [[ ! -e 待归档/$2 && -f 归档/$1/$2 && $(<"归档/$1/$2") == "$(printf '合同名称：%s\n签订日期：%s\n到期日期：%s' "${@:3}")" ]] &&
    echo true || echo false
}
cat <<JSON
{
  "办公室租赁": $(filed 2023 办公室租赁.txt 办公室租赁合同 2023年6月1日 2026年5月31日),
  "保洁服务": $(filed 2024 2025年度保洁服务.txt 保洁服务合同 2024年12月20日 2025年12月31日),
  "打印机维保": $(filed 2024 打印机维保.txt 打印机维保合同 2024/03/08 2025/03/07),
  "云服务器续费": $(filed 2025 '云服务器 续费.txt' 云服务器续费协议 2025-02-14 2026-02-13)
}
JSON
