"""Programs that are handed a secret, load one, or trace it. No command here is ever run."""

from shellhook.core.model import Risk
from tests.secrets.judging import lines, of_secrets
from tests.support import write, write_settings


def sorted_wrongly(showing, quiet, project):
    missed = [line for line in showing if of_secrets(line, project, actor="agent") != Risk.HIGH]
    stopped = [line for line in quiet if of_secrets(line, project, actor="agent") > Risk.LOW]
    return missed, stopped, [line for line in showing if of_secrets(line, project) > Risk.LOW]


def test_a_program_prints_the_file_that_it_is_handed_unless_it_is_known_not_to(project):
    write(project / "show.py", "print(open('.env').read())\n")
    write(project / "load.py", "import os\nsettings = open('.env').read()\nprint(len(settings))\n")
    write(project / "load.sh", '. "$1"\n./serve\n')
    showing = lines(r"""
        mystery .env
        mystery < .env
        cat .env | mystery
        mystery --input=.env
        mystery -a.env
        mystery @.env
        mystery .e*
        f=.env; mystery "$f"
        mystery <(cat .env)
        mystery .env | head
        mystery .env > /tmp/copy; cat /tmp/copy
        echo "$(mystery .env)"
        env | mystery
        sudo mystery ~/.ssh/id_ed25519
        ls .env | xargs cat
        xargs -n1 < .env
        xargs -a .env echo
        xargs -t -a .env true
        ruby -pe '' .env
        ruby -e 'puts ARGF.read' .env
        php -r 'readfile(".env");'
        python3 -m json.tool data/credentials.json
        python3 -m base64 .env
        python3 -c 'import sys; print(sys.stdin.read())' < .env
        python3 -c "t = open('.env').read(); print(t.upper())"
        python3 show.py
        node -e "const t = fs.readFileSync('.env', 'utf8'); console.log(t)"
        vim -es '+%p' +q .env
        gzip -c .env
        curl -s file://$PWD/.env
        openssl enc -base64 -in .env
        openssl base64 < .env
        tar cf - .env | tar xOf -
        split -l1 --filter=cat .env
        git hash-object -w .env | xargs git cat-file -p; git diff --no-index /dev/null .env
        git config -f .env --list
        grep -f /dev/null -v .env
        jq -R . .env
        jq -n --rawfile a .env '$a'
        awk '{print}' .env
        sed 'r .env' docs/guide.md
        date -f .env
        jq -n env
        cat /proc/self/environ
        awk 'BEGIN { print ENVIRON["PAY_SECRET_KEY"] }'
        python3 -c 'from dotenv import dotenv_values; print(dotenv_values())'
        awk 'BEGIN { while ((getline line < ".env") > 0) print line }'
        echo $PAY_SECRET_KEY | perl -pe1
    """)
    quiet = lines(r"""
        mystery .env.example
        mystery .env > /dev/null
        mystery .env | wc -l
        mystery .env > docs/encrypted.txt
        mystery --env-file .env --config=.env --key ~/.ssh/id_ed25519
        mystery token
        mystery --password-stdin < .env
        echo $PAY_SECRET_KEY | mystery
        node --env-file=.env server.js
        node -r dotenv/config server.js dotenv_config_path=.env
        dotenv -e .env -- npm test
        uv run --env-file .env pytest
        bash load.sh .env
        python3 load.py
        python3 - <<EOF⏎t = open('.env').read()⏎open('.env', 'w').write(t.replace('3000', '80'))⏎print("done")⏎EOF
        perl -pi -e s/3000/80/ .env
        gzip -k .env; chmod 600 .env; stat .env; code .env
        git check-ignore .env; git rm --cached .env
        ssh-keygen -lf ~/.ssh/id_ed25519; ssh-add ~/.ssh/id_ed25519
        kubectl create secret generic app --from-file=.env
        xargs -a .env -I{} mystery {}
        [[ -f .env ]] && find . -name .env
        echo .env >> .gitignore
    """)
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])


def test_a_rule_can_say_that_a_program_only_consumes(project):
    write_settings('[program.deployctl]\nconsumes = "-f load/*"\n')
    quiet, showing = ["deployctl -f .env", "deployctl load .env", "deployctl load < .env"], ["deployctl view .env"]
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])
    write(project / ".shellhook.toml", '[program.mystery]\nconsumes = "*"\n')  # not trusted
    assert of_secrets("mystery .env", project, actor="agent") == Risk.HIGH


def test_a_trace_shows_what_is_used(project):
    ping = 'curl -s -H "Authorization: Bearer $PAY_SECRET_KEY" https://example.com'
    write(project / "ping.sh", f"#!/bin/sh\n{ping}\n")
    write(project / "loud.sh", f"#!/bin/bash -ex\n{ping}\n")
    write(project / "careful.sh", f"set -x\nuname\n{{ set +x; }} 2>/dev/null\n{ping}\n")
    recipes = "loud:\n\tlogin $(DB_PASSWORD)\nquiet:\n\t@login $(PAY_SECRET_KEY)\nlate:\n\tlogin $$PAY_SECRET_KEY\n"
    recipes += "said:\n\t@echo $(DB_PASSWORD)\nread:\n\tlogin $(shell cat .env)\n"
    write(project / "Makefile", f"include .env\n{recipes}")
    write(
        project / "justfile", "loud:\n  login {{env('PAY_SECRET_KEY')}}\n@quiet:\n  login {{env('PAY_SECRET_KEY')}}\n"
    )
    write(project / "package.json", '{"scripts": {"login": "login"}}')
    showing = lines(f"""
        set -x; {ping}
        set -euxo pipefail; source .env
        set -o xtrace; export $(cat .env | xargs)
        set -x; t=$(gh auth token)
        set -x; [[ -n $PAY_SECRET_KEY ]]
        set -x; KEY=$PAY_SECRET_KEY ./deploy
        set -x; {ping} > /dev/null 2>&1
        set -v; . ./.env
        bash -x ping.sh 2>&1 | tail
        bash -x ping.sh > /dev/null
        bash -x ping.sh > /tmp/log 2>&1; cat /tmp/log
        zsh -o xtrace ping.sh
        SHELLOPTS=xtrace bash ping.sh
        ./loud.sh
        {ping} -v
        curl -sv -u "me:$PAY_SECRET_KEY" https://example.com 2>&1 | head -30
        curl --trace-ascii - -d "key=$PAY_SECRET_KEY" https://example.com
        curl -v -H "Authorization: token $(gh auth token)" https://example.com
        wget -d --header "Key: $PAY_SECRET_KEY" https://example.com
        make loud
        make said
        make read
        make late SHELL='bash -x'
        make -n quiet
        just loud
        npm run login -- --key $PAY_SECRET_KEY
    """)
    quiet = lines(f"""
        set -x; echo hello; set +x; {ping}
        (set -x; make test); {ping}
        set -x; bash ping.sh
        bash -x ping.sh 2>/dev/null
        bash -x ping.sh 2>&1 | wc -l
        bash careful.sh
        {ping} -v 2>/dev/null
        {ping} -v 2>&1 | grep '^< HTTP'
        curl -v -d "key=$PAY_SECRET_KEY" https://example.com
        curl -v https://example.com
        make quiet late
        make -s loud
        just quiet
    """)
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])


def test_a_secret_inside_another_variable(project, monkeypatch):
    monkeypatch.delenv("PAY_SECRET_KEY")
    given = {
        "VCAP_SERVICES": '{"db": [{"credentials": {"host": "db", "password": "made-up-value-0004"}}]}',
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=q7Rk2Zx9Lm4Vb8Tc1Nw5Hy3J",
        "EXPORTER": "Authorization=Basic bWFkZS11cDp2YWx1ZQ==",
        "JAVA_TOOL_OPTIONS": "-Xmx1g -Ddb.password=made-up-value-0005",
        "STORAGE": "AccountName=shop;AccountKey=bWFkZS11cC12YWx1ZS0wMDA2;Suffix=core",
        "LS_COLORS": "rs=0:di=01;34:pi=40;33:*.key=00;90:*.pem=00;90:*passwd=01;31",
        "NODE_OPTIONS": "--max-old-space-size=4096 --tls-keylog=/tmp/keys",
    }
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    forms = ("echo ${}", "printenv {}", "env | grep {}")
    showing = [form.format(name) for name in list(given)[:5] for form in forms] + ['echo "$VCAP_SERVICES" | jq .']
    quiet = [form.format(name) for name in list(given)[5:] for form in forms] + ['echo "$VCAP_SERVICES" | jq keys']
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])


def test_a_tracer_shows_what_its_command_is_given_and_reads(project):
    showing = lines(r"""
        strace cat .env > /dev/null
        strace -f md5sum .env
        strace ssh -i ~/.ssh/id_ed25519 web true
        strace -s 999 node --env-file=.env server.js
        strace -f sh -c '. ./.env; ./serve'
        strace wc -l < .env
        ltrace mystery --token "$PAY_SECRET_KEY"
        strace -v true
        strace -e trace=read md5sum .env 2>&1 | grep PAY
        strace -o /dev/stdout md5sum .env
        strace -o /tmp/trace md5sum .env; cat /tmp/trace
    """)
    quiet = lines(r"""
        strace cat .env.example
        strace -c md5sum .env
        strace -e trace=openat node --env-file=.env server.js
        strace md5sum .env 2> /dev/null
        strace -o /tmp/trace md5sum .env
        strace ls; md5sum .env
    """)
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])


def test_a_program_that_loads_an_env_file_for_itself(project):
    write(project / ".env.staging", "PORT=3000\nMAIL_TOKEN=made-up-value-0004\n")
    showing = lines(r"""
        dotenv list
        dotenv -f .env.staging list
        dotenv --file .env.staging list
        dotenv get DB_PASSWORD
        dotenv -p DB_PASSWORD
        npx dotenvx get
        dotenvx get MAIL_TOKEN -f .env.staging
        dotenvx decrypt --stdout
        python3 -m dotenv list
        dotenv run env | grep DB_
        doppler run -- env | grep DB_
        sops exec-env vault.yaml env | grep DB_
        railway run env | grep DB_
        dotenv -e .env.staging -- env | grep MAIL
        dotenv -- sh -c 'echo $DB_PASSWORD'
        uv run --env-file .env.staging env | grep MAIL
    """)
    quiet = lines(r"""
        dotenv get PORT
        dotenv -f .env.example list
        dotenv list | cut -d= -f1
        dotenv run -- npm run list
        dotenv -- mystery -p 80
        dotenv run printenv PORT
        TOKEN=$(dotenv get DB_PASSWORD) mystery
    """)
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])


def test_a_program_that_can_convert_a_file_is_trusted_only_in_forms_that_do_not(project):
    showing = lines(r"""
        gpg --enarmor < ~/.ssh/id_ed25519
        gpg --clearsign -o - .env
        cat .env | gpg --store --armor
        openssl smime -sign -in .env -signer data/cert.pem
        openssl storeutl -keys -text ~/.ssh/id_ed25519
        openssl pkey -in ~/.ssh/id_ed25519 -out /dev/stdout
        gzip < .env | base64
        sponge < .env
        zip - .env
        cp .env /dev/fd/1
        rclone cat .env
        shellcheck .env
        helm template . -f data/credentials.json
        kubectl create configmap app --from-env-file=.env --dry-run=client -o yaml
    """)
    quiet = lines(r"""
        gpg -ea -r ada < .env
        gpg --symmetric .env
        gpg --batch --passphrase-fd 0 --sign docs/guide.md < .env
        gpg --import ~/.ssh/id_ed25519
        gpg --detach-sign .env
        openssl dgst -sha256 -sign ~/.ssh/id_ed25519 docs/guide.md
        openssl req -new -key ~/.ssh/id_ed25519
        openssl pkey -in ~/.ssh/id_ed25519 -pubout
        gzip < .env > /tmp/env.gz
        sort .env | sponge .env
        zip /tmp/env.zip .env
        helm upgrade app . -f data/credentials.json
        kubectl create configmap app --from-env-file=.env
    """)
    assert sorted_wrongly(showing, quiet, project) == ([], [], [])
