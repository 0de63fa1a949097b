# Prints, for each signed contract, whether it was moved whole into the folder of its year.
filed() {
  [[ ! -e 待归档/$2 && -f 归档/$1/$2 && $(<"归档/$1/$2") == *签订日期：$1*到期日期* ]] && echo true || echo false
}
cat <<JSON
{
  "办公室租赁": $(filed 2023 办公室租赁.txt),
  "保洁服务": $(filed 2024 2025年度保洁服务.txt),
  "打印机维保": $(filed 2024 打印机维保.txt),
  "云服务器续费": $(filed 2025 '云服务器 续费.txt')
}
JSON
