"""Uses the mailbox from a sandbox. The task fails the first send and the first fetch."""

import email
import email.policy
import imaplib
import os
import smtplib
from email.message import EmailMessage

host, user, password = (
    os.environ["MAIL_" + name] for name in ("HOST", "USER", "PASSWORD")
)
data = bytes(range(256))

message = EmailMessage()
message["From"], message["To"], message["Bcc"] = (
    user,
    "陈波 <bo@harbour.example>",
    "hidden@else.example",
)
message["Subject"] = "三月预算"
message.set_content("请查收。\n.\n")
message.add_attachment(
    data, maintype="application", subtype="octet-stream", filename="数据.bin"
)

with smtplib.SMTP(host, 25) as smtp:
    try:
        smtp.send_message(message)
        raise AssertionError("the fault did not hit")
    except smtplib.SMTPDataError as error:
        assert error.smtp_code == 451, error
with smtplib.SMTP(host, int(os.environ["MAIL_SMTP_PORT"])) as smtp:
    smtp.login(user, password)
    smtp.send_message(message)

with imaplib.IMAP4(host, int(os.environ["MAIL_IMAP_PORT"])) as imap:

    def fetch(number):
        status, parts = imap.fetch(number, "(RFC822)")
        assert status == "OK", parts
        return email.message_from_bytes(parts[0][1], policy=email.policy.default)

    imap.login(user, password)
    assert len(imap.list()[1]) == 6
    assert imap.select("Sent") == ("OK", [b"1"])
    assert imap.fetch("1", "(RFC822)")[0] == "NO"
    sent = fetch("1")
    [attached] = sent.iter_attachments()
    assert (sent["Subject"], attached.get_filename(), attached.get_content()) == (
        "三月预算",
        "数据.bin",
        data,
    )
    assert sent.get_body().get_content().split() == ["请查收。", "."]
    imap.store("1", "+FLAGS", r"\Deleted")
    assert imap.expunge() == ("OK", [b"1"])
    assert (
        imap.append(
            "Sent",
            None,
            None,
            b"To: boss@harbour.example\r\nSubject: Never sent\r\n\r\nHi",
        )[0]
        == "OK"
    )

    imap.select()
    imap.literal = "三月".encode()
    assert imap.search("UTF-8", "SUBJECT") == ("OK", [b"4"])
    assert fetch("4")["Subject"] == "Re: 三月预算"
    assert imap.search(None, 'UNSEEN SINCE 09-Mar-2026 FROM "ana"') == ("OK", [b"3"])
    assert next(fetch("3").iter_attachments()).get_content() == b"\x89PNG\x00\xff\r\n\n"
    imap.store("3", "+FLAGS", r"\Flagged")
    imap.store("2", "+FLAGS", r"\Deleted")
    imap.close()
print("done")
