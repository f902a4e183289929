//! What undo cannot reach asks, and its harmless twins do not.

use crate::table::{expect, with_rules};

#[test]
fn wiping_a_database_asks() {
    expect(
        &with_rules(""),
        r#"
        ask:
            php artisan migrate:fresh --seed
            ./vendor/bin/sail artisan db:wipe
            php bin/console doctrine:database:drop --force
            RAILS_ENV=production bundle exec rails db:drop db:create
            bin/rake db:create db:reset
            uv run python -m alembic -c x.ini downgrade base
            poetry run python manage.py flush --noinput
            ./manage.py migrate shop zero
            npx prisma@5 migrate reset --force
            pnpm --filter api prisma db push --force-reset
            yarn drizzle-kit push --force
            bunx supabase db reset
            node ace migration:fresh
            ./mvnw compile flyway:clean
            ./gradlew flywayClean
            dotnet ef database drop -f
            migrate -path m -database "$URL" drop
            goose postgres "$URL" reset
            cargo sqlx database reset -y
            diesel database reset
            mix do ecto.drop, ecto.create
            dropdb shop
            psql -h db -c 'DROP DATABASE shop'
            psql --command='select 1; truncate users'
            psql -c "drop schema $(cat name) cascade"
            psql <<EOF⏎\c shop⏎-- tidy up⏎DROP TABLE $(cat name);⏎EOF
            echo 'DELETE FROM users;' | mysql shop
            cat <<'EOF' | psql⏎drop table a;⏎EOF
            mysql -uroot -e'drop database shop'
            mongosh shop --eval 'db.dropDatabase()'
            redis-cli -n 2 FLUSHDB
            echo flushall | redis-cli
            docker compose exec -T db psql -U app -c 'DROP DATABASE shop'
            docker-compose run --rm web python manage.py flush
            kubectl exec db-0 -- redis-cli flushall
        allow:
            php artisan migrate
            php artisan migrate:reset --pretend
            php artisan help migrate:fresh
            rails db:migrate
            alembic downgrade -1
            python manage.py sqlflush
            python -m pytest -k flush
            npx prisma migrate dev --name reset
            npx prisma migrate reset --help
            npx drizzle-kit push
            psql -c "select 'drop table a; truncate b'"
            psql -c 'delete from users where id = 1'
            psql -c 'drop index a' -d truncate
            sqlite3 app.db 'drop table a'
            mongosh --eval 'db.users.find({})'
            redis-cli get flushall
            echo 'drop table a' > down.sql
            grep -r 'DROP TABLE' .
        "#,
    );
}

#[test]
fn destroying_infrastructure_asks() {
    expect(
        &with_rules("allow vagrant destroy"),
        r#"
        ask:
            terraform -chdir=prod destroy -auto-approve
            tofu apply -destroy
            pulumi destroy --yes
            npx cdk destroy --all
            kubectl --context prod delete ns prod
            kubectl delete -n a pvc/data
            kubectl delete pods --all
            kubectl delete ns prod --dry-run=none
            helm uninstall web
            aws --profile p s3 rm s3://b --recursive
            aws rds delete-db-instance --db-instance-identifier a
            gcloud sql instances delete a
            az group delete -n a
            fly apps destroy a
            heroku pg:reset
            docker compose -f a.yml down -v
            docker-compose down --volumes
            podman volume prune -f
            docker system prune -a --volumes
            gh repo delete a/b --yes
            glab repo delete a/b
        allow:
            vagrant destroy
            terraform plan -destroy
            pulumi destroy --preview-only
            kubectl delete ns prod --dry-run=client
            kubectl delete -n ns pod web-1
            kubectl get ns
            helm uninstall web --dry-run
            aws s3 rm s3://b --recursive --dryrun
            aws sqs delete-message --queue-url q
            gcloud compute instances list
            docker compose down
            docker run --rm -v a:/a alpine rm -r /a/tmp
            docker volume ls
            gh repo view
        "#,
    );
}

#[test]
fn permissions_outside_the_writable_paths_ask() {
    let scratch = with_rules("");
    let table = "
        deny:
            chmod -R 777 /
            chown -R me ~
            chgrp --recursive staff $HOME/
            sudo chmod -R a+w /*
        ask:
            chmod 777 /etc/hosts
            chmod -x /bin/ls
            chown -R me: /usr/local
            cd ~ && chmod 600 .ssh/*
            chmod 700 ~
        allow:
            chmod -R u+w .
            chmod +x /tmp/a.sh sub/*.sh
            chown --reference /etc/hosts n.txt
    ";
    expect(&scratch, table);
    scratch.configure("[sandbox]\nmode = \"off\"\n[shell]\ndefault_action = \"allow\"\n");
    expect(&scratch, table);
}

#[test]
fn deleting_a_file_that_is_too_large_to_keep_asks() {
    let scratch = with_rules("");
    scratch.configure("[history]\nfile_bytes = 100000\n");
    for name in [
        "model.bin",
        "data/deep/set.csv",
        "web/node_modules/a/big.node",
        "target/big",
        "sub/.git/objects/pack/a.pack",
    ] {
        scratch.write(name, vec![0; 100_001]);
    }
    scratch.write("data/limit.txt", vec![0; 100_000]);
    let tag = "Signature: 8a477f597d28d172789f06886806bc55";
    scratch.write("target/CACHEDIR.TAG", tag);
    std::os::unix::fs::symlink("data", scratch.path("link")).unwrap();
    expect(
        &scratch,
        "
        ask:
            rm model.bin
            unlink model.bin
            rm -f *.bin
            rm data/*/*.csv
            rm -rf data
            cd data && rm -r ./*
            find . -name '*.csv' -delete
            find . -type d -name deep -exec rm -rf {} +
        allow:
            rm data/limit.txt *.txt '*.bin'
            rm data
            rm -rf link web target sub
            rm target/big
            find . -name '*.pyc' -delete
            find . -maxdepth 1 -name '*.csv' -delete
            find data -type d -empty -delete
            find . -name '*.bin'
            mv model.bin data
        ",
    );
}

#[test]
fn an_agent_may_undo_but_not_by_force() {
    expect(
        &with_rules(""),
        "
        allow:
            oarlock changes
            oarlock undo a1
        deny:
            oarlock undo --force a1
            oarlock undo a1 $(cat flags)
            oarlock --sandbox off undo a1
        ",
    );
}
