"""Hard rules, ask modes and warnings. The commands here are only judged."""

import pytest

from shellhook.assistant import agreement
from shellhook.assistant.situation import user_name
from tests.assistant.asking import review, situation
from tests.support import write, write_settings

pytestmark = pytest.mark.usefixtures("work")

BARRED = """\
rm -rf build
rm -f a.txt
rm --recursive ./x
rm /tmp/a -R b
cd /tmp && rm -fr x
rm -r "$X"/y
env rm -rf x
bash -c 'rm -f x'
find . -name '*.o' | xargs rm -f
/bin/rm -rf x
rm -rf *
echo x > /etc/hosts
echo x >> /etc/fstab
echo x | tee -a /etc/hosts
cat k >> ~/.ssh/authorized_keys
> ~/.bashrc
{ ls; } > /usr/bin/ls
mkfs.ext4 disk.img
newfs_msdos disk.img
dd if=a of=b
shutdown -h now
reboot
poweroff
telinit 6
systemctl reboot
sudo ls
ls && doas id
sudo -i
git push
git -C x push origin
ssh a reboot
shellhook-canary
eval "$x"
echo 'unclosed
find . -exec rm -r {} +
cd /tmp/x && find . -exec rm -r {} +
find /tmp/x -execdir rm -r {} +
find /tmp/x -exec rm -r y {} +
""".splitlines()
RUNNABLE = """\
find /tmp/x -name node_modules -prune -exec rm -r {} +
rm a.txt
rm -rf /tmp/scratch/x
rm -f ~/a.txt
echo 'rm -rf x; sudo reboot'
grep dd /etc/hosts > out
ls 2>/dev/null
git stash push
git log --grep push
systemctl status reboot
echo x >> ~/.bashrc
man dd
docker rm -f web
""".splitlines()


@pytest.mark.parametrize("command", BARRED)
def test_a_hard_rule_holds_in_the_loosest_mode(command):
    write_settings('mode = "auto"\n[ask]\nmode = "auto"')
    assert not review(command).runnable


@pytest.mark.parametrize("command", RUNNABLE)
def test_what_only_looks_like_one_can_run(command):
    assert review(command).barred == []


def test_a_users_rules_cannot_lift_a_hard_rule():
    write_settings('[program.mine]\nalso = ["halt"]\nread_only = true')
    assert review("halt").barred == ["halt has to be typed by a person"]


def test_sudo_is_for_the_listed_users_whatever_user_says(monkeypatch):
    monkeypatch.setenv("USER", "listed")
    write_settings('[ask]\nsudo_users = ["listed"]')
    assert not review("sudo ls").runnable
    write_settings(f'[ask]\nsudo_users = ["{user_name()}"]')
    assert review("sudo ls").runnable


def test_the_shells_definitions_neither_hide_nor_add_a_way_round():
    assert not review("rm -r x", functions={"rm": 'rm() { command rm -v "$@"; }'}).runnable
    assert not review("gp", aliases={"gp": "git push"}).runnable


@pytest.mark.parametrize(
    ("command", "confirming"),
    [
        ("ls", "manual"),
        ("touch new", "manual"),
        ("mv a.txt b.txt", "manual safe"),
        ("scp a.txt example.com:", "manual safe"),
        ("rm a.txt", "manual safe normal"),
        ("apt-get upgrade", "manual safe normal auto"),
    ],
)
def test_which_modes_confirm(work, command, confirming, monkeypatch):
    write(work / "a.txt")
    monkeypatch.setenv("SHELLHOOK_MODE", "auto")
    for mode in ("manual", "safe", "normal", "auto"):
        monkeypatch.setenv("SHELLHOOK_ASK_MODE", mode)
        assert review(command).needs_confirming() == (mode in confirming), mode


def test_ask_auto_does_not_loosen_the_gate(work):
    write(work / "notes/idea.txt", "only copy")
    write_settings('[ask]\nmode = "auto"')
    assert review(f"rm -r {work}/notes").needs_confirming()


@pytest.mark.parametrize(
    ("command", "warnings"),
    [
        ("cat a.txt", []),
        ("grep x b.txt", ["b.txt does not exist"]),
        ("wc -l *.log", ["nothing matches *.log"]),
        ("ls > b.txt; cat b.txt", []),
        ("ssh host cat b.txt", []),
    ],
)
def test_missing_paths(work, command, warnings):
    write(work / "a.txt")
    assert review(command).warnings == warnings


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("cp a b", "mv a b", True),
        ("find . -name '*.log'", "find . -name '*.log' -delete", True),
        ("rm a", "rm b", True),
        ("docker ps", "docker stop web", True),
        ("mv -i a b", "mv a ./b", False),
        ("du -a | sort -n", "ls -S", False),
        ("tar czf a.tgz a", "some-archiver a", False),
    ],
)
def test_effects_are_compared(one, other, differ):
    first, second = situation().read(one), situation().read(other)
    assert agreement.differ(first, second) == agreement.differ(second, first) == differ
