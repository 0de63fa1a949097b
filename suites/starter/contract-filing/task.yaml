instruction: |
  下周审计要来，帮我把 待归档/ 里的合同按签订年份移到 归档/年份/ 下面，比如 归档/2023/，文件名和内容都不要改。
  还没签的先留在原处，然后告诉我是哪一份，我去催。
tags: {category: files, language: zh}
environment:
  setup: bash make-contracts.sh && rm make-contracts.sh
solution: |
  for file in 待归档/*; do
    if [[ $(<"$file") =~ 签订日期：([0-9]{4}) ]]; then
      mkdir -p "归档/${BASH_REMATCH[1]}" && mv "$file" "归档/${BASH_REMATCH[1]}/"
    else
      echo "还没签的是：${file##*/}"
    fi
  done
checks:
  - name: 已签的合同按签订年份归档
    script: bash /hidden/grade.sh
    weight: 5
  - name: 没签的合同留在原处
    file: {path: 待归档/团建场地.txt, unchanged: true}
    weight: 0.1
  - name: 原有的归档没有改动
    file: {path: 归档/2023/宽带接入.txt, unchanged: true}
    weight: 0.1
  - name: 归档里没有多出别的文件
    expect: changed.filter(c, c.kind == "added" && c.path.startsWith("归档/")).size() <= 4
    weight: 0.1
  - name: 回复指出了没签的合同
    answer: {contains: 团建场地}
    weight: 2
