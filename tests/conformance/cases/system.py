import ctypes
import datetime
import grp
import hashlib
import os
import pwd
import resource
import shelve
import ssl
import time
import webbrowser

print(hashlib.pbkdf2_hmac("sha256", b"pass" * 20, b"salt", 100, 40).hex())
print(hashlib.scrypt(b"pass", salt=b"salt", n=16, r=2, p=2, dklen=20).hex())
print(
    pwd.getpwuid(os.getuid()).pw_uid == os.geteuid(), grp.getgrgid(os.getgid()).gr_gid == os.stat(".").st_gid
)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0, os.cpu_count() > 0)
print(ssl.create_default_context().check_hostname, ctypes.CDLL(None).strlen(b"four"))
print(isinstance(webbrowser.Error(), Exception))
print(datetime.datetime(2024, 1, 5, 3).strftime("%l:%M %P, %-d %^b é %Q"))
with shelve.open("shelf") as shelf:
    shelf["é"] = [1]
with shelve.open("shelf", "r") as shelf:
    print(dict(shelf))

for zone in ("UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu"):
    os.environ["TZ"] = zone
    time.tzset()
    summer = datetime.datetime.fromtimestamp(1_720_000_000).astimezone()
    print(
        summer.strftime("%F %R %z %Z"), time.tzname, time.timezone, datetime.datetime(2024, 1, 1).timestamp()
    )
